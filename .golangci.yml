version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable:
        # Kernels are often required to be exact to the bit.
        - float-compare
  exclusions:
    presets:
      - std-error-handling
    rules:
      # As with Close. A Device repeats what a deferred Free found when it is closed.
      - linters: [errcheck]
        source: 'defer \w+\.Free\(\)'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
