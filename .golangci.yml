version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - nilnesserr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 35
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: faces, app, watch and notify, fetch and extract, the nouns.
    depguard:
      rules:
        nouns:
          files: ["**/internal/source/**", "**/internal/event/**", "**/internal/subscription/**", "**/internal/weburl/**", "**/internal/problem/**", "**/internal/clock/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/subscription
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/clock
          deny:
            - { pkg: github.com/freshet/freshet, desc: a noun imports only other nouns }
        fetch:
          files: ["**/internal/fetch/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/clock
            - github.com/freshet/freshet/internal/fetch
          deny:
            - { pkg: github.com/freshet/freshet, desc: fetch imports only the nouns }
        extract:
          files: ["**/internal/extract/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/extract
          deny:
            - { pkg: github.com/freshet/freshet, desc: "extract imports only the nouns, and no clock" }
            - { pkg: net/http, desc: "extract is pure: it has no network" }
            - { pkg: os, desc: "extract is pure: it has no files or environment" }
        stages:
          files: ["**/internal/watch/**", "**/internal/notify/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/freshet/freshet/internal/app, desc: "app wires the stages, which do not know it" }
        stores:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/subscription
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/clock
            - github.com/freshet/freshet/internal/store
          deny:
            - { pkg: github.com/freshet/freshet, desc: a store imports only the nouns and other stores }
        only-app-knows-the-stores:
          files: ["$all", "!**/internal/app/**", "!**/internal/store/**", "!**/bench/**", "!$test"] # benchmarks fill stores directly
          list-mode: lax
          deny:
            - { pkg: github.com/freshet/freshet/internal/store, desc: declare the interface you need and let app supply the store }
        faces:
          files: ["**/internal/cli/**", "**/internal/api/**", "**/internal/dashboard/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/subscription
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/clock
            - github.com/freshet/freshet/internal/app
            - github.com/freshet/freshet/internal/api # the command line starts the other faces
            - github.com/freshet/freshet/internal/dashboard
            - github.com/freshet/freshet/internal/demo
          deny:
            - { pkg: github.com/freshet/freshet, desc: a face imports only app and the nouns }
        nothing-imports-a-face:
          files: ["**/internal/app/**", "**/internal/watch/**", "**/internal/notify/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/freshet/freshet/internal/cli, desc: "the faces call app, never the reverse" }
            - { pkg: github.com/freshet/freshet/internal/api, desc: "the faces call app, never the reverse" }
            - { pkg: github.com/freshet/freshet/internal/dashboard, desc: "the faces call app, never the reverse" }
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/freshet/freshet

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
