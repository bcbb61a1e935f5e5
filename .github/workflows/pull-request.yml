name: Pull request

on: pull_request

permissions:
  contents: read

concurrency:
  group: pull-request-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: .ci/run

  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      # The checkout is the merge of the pull request, and its first parent is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make install
      - run: .venv/bin/harness compare HEAD^1 HEAD --markdown "$GITHUB_STEP_SUMMARY"
