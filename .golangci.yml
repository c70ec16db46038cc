version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, revive, unconvert, unparam]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [optimize, minimize, statuser] # as gonum spells them
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: internal/dense/asm/ # with dot imports, avo's instructions read as assembly
        text: dot-imports
formatters:
  enable: [gofmt]
