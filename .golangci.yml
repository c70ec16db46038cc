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
formatters:
  enable: [gofmt]
