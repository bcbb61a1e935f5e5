name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

concurrency: nightly

jobs:
  track:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write # to push the run to the history branch
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make nightly ARGS="--markdown $GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: asv-site
          path: .asv/html
          include-hidden-files: true
