name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    name: ${{ matrix.system }}
    runs-on: ubuntu-24.04
    container: ${{ matrix.system }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        system: ["debian:12", "ubuntu:24.04"]
    env:
      CCACHE_DIR: /var/cache/gtune-ccache
    steps:
      # Without git, the checkout would be an archive, and .ci/run needs a repository.
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - uses: actions/cache@v4
        with:
          path: ${{ env.CCACHE_DIR }}
          key: ccache-${{ matrix.system }}-${{ github.sha }}
          restore-keys: ccache-${{ matrix.system }}-
      - run: .ci/run
