name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
        cache-dependency-path: '**/go.sum'
    - uses: actions/cache@v4
      with:
        path: bin/assets
        key: assets-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('hack/assets.sh', 'hack/tools/etcd/go.mod', 'hack/tools/kwok/go.mod') }}
    - run: make test
    - run: make chaos SIZE=short
    - run: make lint
    - run: make vet
    - run: make verify
