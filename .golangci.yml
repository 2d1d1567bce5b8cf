version: "2"

run:
  tests: true
  build-tags: [e2e]

linters:
  default: standard
  enable:
  - depguard
  - errorlint
  - funlen
  - ginkgolinter
  - gocritic
  - misspell
  - revive
  - unconvert
  - unparam
  settings:
    depguard:
      rules:
        decisions:
          files:
          - '**/internal/decide/apischema/**'
          - '**/internal/cli/convert/**'
          - '**/internal/cli/diagnosis/**'
          - '**/internal/decide/heartbeat/**'
          - '**/internal/cli/overview/**'
          - '**/internal/decide/ownership/**'
          - '**/internal/decide/podstatus/**'
          - '**/internal/decide/mirror/**'
          - '**/internal/kube/nested/**'
          - '**/internal/cli/resourcename/**'
          - '**/internal/decide/retention/**'
          - '**/internal/decide/schedule/**'
          - '**/internal/decide/translate/**'
          - '**/internal/decide/virtualnode/**'
          - '**/internal/decide/workspace/**'
          # Apply configurations are plain data.
          allow:
          - k8s.io/client-go/applyconfigurations
          list-mode: lax
          deny:
          - pkg: k8s.io/client-go
            desc: decisions are made without a client
          - pkg: sigs.k8s.io/controller-runtime
            desc: decisions are made without a client
          - pkg: net/http
            desc: decisions are made without a client
        harness:
          files:
          - '**/test/envtest/**'
          - '!$test'
          deny:
          - pkg: github.com/onsi
            desc: other projects import the harness with their own test framework
    errcheck:
      # A command can do nothing about a terminal that does not take its output.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    funlen:
      lines: 70
      statements: -1
    revive:
      enable-default-rules: true
      rules:
      - name: dot-imports
        arguments:
        - allowedPackages:
          - github.com/onsi/ginkgo/v2
          - github.com/onsi/gomega
          - github.com/onsi/gomega/gstruct
    staticcheck:
      dot-import-whitelist:
      - github.com/onsi/ginkgo/v2
      - github.com/onsi/gomega
      - github.com/onsi/gomega/gstruct
  exclusions:
    rules:
    # A test's table is as long as its cases.
    - path: _test\.go$
      linters: [funlen]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/holdfast-dev/holdfast]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
