version: "2"
linters:
  default: standard
  enable: [errorlint, unconvert, bodyclose]
  exclusions:
    presets: [std-error-handling]
  settings:
    staticcheck:
      # GoMLX graph code reads as mathematics only with its operations dot-imported.
      dot-import-whitelist: [github.com/gomlx/gomlx/core/graph]
formatters:
  enable: [gofmt]
