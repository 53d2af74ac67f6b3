version: "2"
run:
  build-tags: [docker]
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    misspell:
      mode: restricted # strings hold Portuguese
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
