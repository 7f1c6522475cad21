version: "2"
run:
  build-tags: [services]
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, errorlint, lll, misspell, nilerr, unconvert]
  settings:
    lll:
      line-length: 140
      tab-width: 4
    misspell:
      ignore-rules: [ect] # A time zone of Java.
    staticcheck:
      # The defaults, without the rewrites that are a matter of taste.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [lll]
        source: '`(json|doc|koanf|gorm|form|uri):' # A struct tag cannot be broken.
    paths: [web/node_modules]
formatters:
  enable: [gofmt]
