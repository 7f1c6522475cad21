version: "2"
run:
  build-tags: [services]
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert]
  exclusions:
    presets: [std-error-handling]
    paths: [web/node_modules]
formatters:
  enable: [gofmt]
