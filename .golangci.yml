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
    # Imports point down the table in docs/architecture.md.
    depguard:
      rules:
        client:
          files: ["**/client/*.go", "!$test"]
          allow: [$gostd]
        leaves:
          files: ["**/internal/source/**", "**/internal/event/**", "**/internal/subscription/**", "**/internal/weburl/**", "**/internal/problem/**", "**/internal/clock/**", "**/internal/charset/**", "**/internal/paging/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/subscription
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/clock
            - github.com/freshet/freshet/internal/charset
            - github.com/freshet/freshet/internal/paging
          deny:
            - { pkg: github.com/freshet/freshet/internal, desc: "a leaf imports only other leaves" }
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
            - github.com/freshet/freshet/internal/charset
            - github.com/freshet/freshet/internal/paging
            - github.com/freshet/freshet/internal/store
          deny:
            - { pkg: github.com/freshet/freshet/internal, desc: "a store imports only the leaves and other stores" }
        fetch:
          files: ["**/internal/fetch/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/subscription
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/clock
            - github.com/freshet/freshet/internal/charset
            - github.com/freshet/freshet/internal/paging
            - github.com/freshet/freshet/internal/fetch
          deny:
            - { pkg: github.com/freshet/freshet/internal, desc: "fetch imports only the leaves" }
        pure:
          files: ["**/internal/extract/**", "**/internal/detect/**", "**/internal/schedule/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/subscription
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/clock
            - github.com/freshet/freshet/internal/charset
            - github.com/freshet/freshet/internal/paging
            - github.com/freshet/freshet/internal/confine
            - github.com/freshet/freshet/internal/extract
            - github.com/freshet/freshet/internal/detect
            - github.com/freshet/freshet/internal/schedule
          deny:
            - { pkg: github.com/freshet/freshet/internal, desc: "the pure packages import only each other and the leaves" }
            - { pkg: net/http, desc: it is pure and has no network }
            - { pkg: os, desc: it is pure and has no files or environment }
        followers:
          files: ["**/internal/notify/**", "**/internal/search/**", "**/internal/mirror/**", "**/internal/transfer/**", "!**/internal/service/**", "!**/channeltest/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/subscription
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/clock
            - github.com/freshet/freshet/internal/charset
            - github.com/freshet/freshet/internal/paging
            - github.com/freshet/freshet/internal/fetch
            - github.com/freshet/freshet/internal/extract
            - github.com/freshet/freshet/internal/detect
            - github.com/freshet/freshet/internal/schedule
            - github.com/freshet/freshet/internal/notify
            - github.com/freshet/freshet/internal/search
            - github.com/freshet/freshet/internal/mirror
            - github.com/freshet/freshet/internal/transfer
          deny:
            - { pkg: github.com/freshet/freshet/internal, desc: "declare the interface that you need, and let worker or a service supply it" }
        ingest:
          files: ["**/internal/ingest/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/subscription
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/clock
            - github.com/freshet/freshet/internal/charset
            - github.com/freshet/freshet/internal/paging
            - github.com/freshet/freshet/internal/fetch
            - github.com/freshet/freshet/internal/extract
            - github.com/freshet/freshet/internal/detect
            - github.com/freshet/freshet/internal/schedule
            - github.com/freshet/freshet/internal/ingest
            - github.com/freshet/freshet/internal/notify/channel/telegram
          deny:
            - { pkg: github.com/freshet/freshet/internal, desc: "declare the interface that you need, and let worker supply it" }
        worker:
          files: ["**/internal/worker/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/freshet/freshet/internal/service, desc: imports point down }
            - { pkg: github.com/freshet/freshet/internal/app, desc: imports point down }
            - { pkg: github.com/freshet/freshet/internal/cli, desc: imports point down }
            - { pkg: github.com/freshet/freshet/internal/api, desc: imports point down }
            - { pkg: github.com/freshet/freshet/internal/dashboard, desc: imports point down }
        service:
          files: ["**/internal/service/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/freshet/freshet/internal/app, desc: imports point down }
            - { pkg: github.com/freshet/freshet/internal/cli, desc: imports point down }
            - { pkg: github.com/freshet/freshet/internal/api, desc: imports point down }
            - { pkg: github.com/freshet/freshet/internal/dashboard, desc: imports point down }
        front-ends:
          files: ["**/internal/cli/**", "**/internal/api/**", "**/internal/dashboard/**", "**/internal/mcp/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/freshet/freshet/internal/source
            - github.com/freshet/freshet/internal/event
            - github.com/freshet/freshet/internal/subscription
            - github.com/freshet/freshet/internal/weburl
            - github.com/freshet/freshet/internal/problem
            - github.com/freshet/freshet/internal/clock
            - github.com/freshet/freshet/internal/charset
            - github.com/freshet/freshet/internal/paging
            - github.com/freshet/freshet/internal/app
            - github.com/freshet/freshet/internal/service
            - github.com/freshet/freshet/internal/worker$
            - github.com/freshet/freshet/internal/api
            - github.com/freshet/freshet/internal/dashboard
            - github.com/freshet/freshet/internal/demo
            - github.com/freshet/freshet/internal/mcp
          deny:
            - { pkg: github.com/freshet/freshet/internal, desc: "a front end calls services" }
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A phrase is often a reason or a piece of advice, and no error.
      - linters: [errname]
        source: 'problem\.Phrase\('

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
