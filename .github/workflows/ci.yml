name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - java: 25
            command: .ci/run
          - java: 27 # the newest released JDK
            command: .ci/run libraries
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the API is compared with the latest tag
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      - uses: browser-actions/setup-firefox@v1 # Ubuntu has no package for it; .ci/run installs the other tools
        with:
          firefox-version: latest-esr
      - run: ${{ matrix.command }}
