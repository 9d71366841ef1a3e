name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      publish:
        description: Publish every new version once the checks pass
        type: boolean
        default: false

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    name: Lint and every test
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install --yes valgrind
      - run: .ci/run

  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # An addon needs a glibc as new as the one that built it, hence the older Ubuntu.
        include:
          - platform: linux-x64-gnu
            runner: ubuntu-22.04
          # Tests under test/ need the simulated CUDA driver and toolkit, which are for Linux x64.
          - platform: linux-arm64-gnu
            runner: ubuntu-22.04-arm
            tests: packages/
          - platform: darwin-arm64
            runner: macos-15
            tests: packages/
          # DLPack's tests compile an addon with a Unix compiler.
          - platform: win32-x64-msvc
            runner: windows-2025
            tests: packages/ --exclude='packages/dlpack/**'
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: npm run build
      - run: node lib/cli.js doctor
      - run: cargo test --workspace
        if: matrix.tests
      - run: npm test -- ${{ matrix.tests }}
      - uses: actions/upload-artifact@v4
        with:
          name: addons-${{ matrix.platform }}
          path: packages/*/*.node
          if-no-files-found: error

  publish:
    if: inputs.publish && github.ref == 'refs/heads/main'
    needs: [check, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    environment: npm
    concurrency: publish
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: npx turbo run build build:root
        env:
          TURBO_TELEMETRY_DISABLED: 1
      # The addons that ship are the very files that were tested.
      - uses: actions/download-artifact@v5
        with:
          pattern: addons-*
          path: packages
          merge-multiple: true
      - name: Publish with provenance
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm run release -- --no-build
        env:
          NPM_CONFIG_PROVENANCE: true
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
      - if: always()
        run: git push --tags
