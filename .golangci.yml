version: "2"
run:
  build-tags: [live, harness, failpoints]
linters:
  default: standard
  enable: [errorlint, misspell, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [comments, std-error-handling]
formatters:
  enable: [gofmt]
