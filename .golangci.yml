version: "2"
run:
  build-tags: [services]
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert]
  settings:
    misspell:
      ignore-rules: [ect] # A time zone of Java.
    staticcheck:
      # The defaults, without the rewrites that are a matter of taste.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]
  exclusions:
    presets: [std-error-handling]
    paths: [web/node_modules]
formatters:
  enable: [gofmt]
