version: "2"
linters:
  enable: [errorlint, misspell, unconvert, unparam, wastedassign]
  settings:
    staticcheck:
      # The assembly generator reads as assembly only with these imported bare.
      dot-import-whitelist:
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
formatters:
  enable: [gofmt]
