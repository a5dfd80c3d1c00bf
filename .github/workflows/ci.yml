name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: .ci/run

  # Using the action here also has actionlint check action.yml.
  action:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          start: python3 fixtures/python-sidecar/sidecar.py
          require: core,invoke,lifecycle
          strict: true

  tarball:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci --ignore-scripts && npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: ucl-conformance-*.tgz

  # Most users of a desktop agent are on these.
  installed:
    needs: tarball
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          name: tarball
      - run: npm init --yes && npm install --save-dev ./ucl-conformance-*.tgz
      - run: npx --no -- ucl-conformance demo --require core,invoke,conversation
      - run: npx --no -- ucl-conformance --start "npx --no -- ucl-conformance mock" --require core,invoke

  actionlint:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v5
      - uses: docker://rhysd/actionlint:1.7.12
