version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - gosec
    - misspell
    - nilerr
    - nilnil
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sloglint
    - sqlclosecheck
    - testifylint
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions: # Nothing is lost if these fail, or there is nobody left to tell.
        - (*database/sql.Conn).Close
        - (*database/sql.DB).Close
        - (*database/sql.Rows).Close
        - (io.Closer).Close
        - (net.Conn).Close
        - (net.Listener).Close
        - (*github.com/redis/go-redis/v9.Client).Close
        - (*github.com/redis/go-redis/v9.PubSub).Close
        - os.RemoveAll
    exhaustive:
      default-signifies-exhaustive: true
    gosec:
      excludes:
        - G404 # math/rand is for jitter and test data; secrets use crypto/rand
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard: # Imports point down the list in docs/architecture.md.
      rules:
        http:
          files: ["!**/internal/api/*.go"]
          deny:
            - pkg: github.com/gin-gonic/gin
            - pkg: github.com/danielgtaylor/huma
        dialects:
          files: ["!**/internal/store/*.go", "!**/internal/testbed/*.go"]
          deny:
            - pkg: github.com/go-sql-driver/mysql
            - pkg: modernc.org/sqlite
        testbed:
          files: ["!$test", "!**/bench/*.go", "!**/internal/testbed/**", "!**/internal/simulator/**", "!**/channeltest/*.go"]
          deny:
            - pkg: github.com/notifyhub/notifyhub/internal/testbed
        simulators:
          files: ["!$test", "!**/bench/*.go", "!**/internal/testbed/**", "!**/internal/simulator/**", "!**/channeltest/*.go", "!**/internal/demo/*.go"]
          deny:
            - pkg: github.com/notifyhub/notifyhub/internal/simulator
        demo: # So serve never meets a simulator.
          files: ["!**/cmd/notifyhub/demo.go"]
          deny:
            - pkg: github.com/notifyhub/notifyhub/internal/demo
        tasks:
          files: ["**/internal/task/*.go"]
          deny:
            - pkg: github.com/notifyhub/notifyhub/internal/app
            - pkg: github.com/notifyhub/notifyhub/internal/api
            - pkg: github.com/notifyhub/notifyhub/internal/alert
            - pkg: github.com/notifyhub/notifyhub/internal/scheduler
        inbox:
          files: ["**/internal/{inbox,provider,file,audit}/*.go", "**/internal/template/**"]
          deny:
            - pkg: github.com/notifyhub/notifyhub/internal/app
            - pkg: github.com/notifyhub/notifyhub/internal/api
            - pkg: github.com/notifyhub/notifyhub/internal/task
        rules:
          files: ["**/internal/rule/*.go"]
          deny:
            - pkg: github.com/notifyhub/notifyhub/internal/app
            - pkg: github.com/notifyhub/notifyhub/internal/api
            - pkg: github.com/notifyhub/notifyhub/internal/task
            - pkg: github.com/notifyhub/notifyhub/internal/inbox
        directory:
          files: ["**/internal/directory/*.go"]
          deny:
            - pkg: github.com/notifyhub/notifyhub/internal/app
            - pkg: github.com/notifyhub/notifyhub/internal/api
            - pkg: github.com/notifyhub/notifyhub/internal/task
            - pkg: github.com/notifyhub/notifyhub/internal/inbox
        adapters: # They see the contract, and nothing of the engine.
          files: ["**/internal/channel/**", "**/internal/{broker,pool}/*.go"]
          deny:
            - pkg: github.com/notifyhub/notifyhub/internal/app
            - pkg: github.com/notifyhub/notifyhub/internal/api
            - pkg: github.com/notifyhub/notifyhub/internal/task
            - pkg: github.com/notifyhub/notifyhub/internal/provider
            - pkg: github.com/notifyhub/notifyhub/internal/inbox
            - pkg: github.com/notifyhub/notifyhub/internal/directory
        shared:
          files: ["**/internal/auth/*.go", "**/internal/job/*.go", "**/internal/retention/*.go", "**/internal/ratelimit/*.go", "**/internal/cache/*.go", "**/internal/redisconn/*.go"]
          deny:
            - pkg: github.com/notifyhub/notifyhub/internal/app
            - pkg: github.com/notifyhub/notifyhub/internal/api
            - pkg: github.com/notifyhub/notifyhub/internal/task
            - pkg: github.com/notifyhub/notifyhub/internal/inbox
            - pkg: github.com/notifyhub/notifyhub/internal/directory
        base:
          files: ["**/internal/{store,batch,input,secret,fault}/*.go"]
          list-mode: lax
          deny:
            - pkg: github.com/notifyhub/notifyhub/internal
          allow:
            - github.com/notifyhub/notifyhub/internal/fault
            - github.com/notifyhub/notifyhub/internal/store # its own tests
            - github.com/notifyhub/notifyhub/internal/testbed

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/notifyhub/notifyhub]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
