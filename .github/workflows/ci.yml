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
        with:
          # test/compatibility reads the last release from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install --yes valgrind qemu-user musl wine wine64 gcc-mingw-w64-x86-64-win32
      - name: Allow the user namespaces that the tests of a full disk need
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
          - target: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
          - target: x86_64-unknown-linux-musl
            runner: ubuntu-24.04
          - target: aarch64-unknown-linux-musl
            runner: ubuntu-24.04-arm
          - target: x86_64-apple-darwin
            runner: macos-15-intel
          - target: aarch64-apple-darwin
            runner: macos-15
          - target: x86_64-pc-windows-msvc
            runner: windows-2025
    env:
      TARGET: ${{ matrix.target }}
      TURBO_TELEMETRY_DISABLED: 1
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup target add "$TARGET"
      - run: npm run build -- --target="$TARGET"
      - run: npx turbo run build build:root
      - name: Try the addons where they will run
        run: |
          cp artifacts/strided.*.node packages/native/
          cp artifacts/strided-python.*.node packages/python/
          if [[ $TARGET == *-musl ]]; then
            docker run --rm --volume "$PWD:/strided" --workdir /strided node:22-alpine \
              sh -c 'apk add python3 py3-numpy && sh test/platforms/smoke.sh'
          else
            python -m pip install numpy
            sh test/platforms/smoke.sh
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: addons-${{ matrix.target }}
          path: artifacts/*.node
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
          path: artifacts
          merge-multiple: true
      - run: npm run release -- --no-build --dry-run
      - name: Publish with provenance
        run: |
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm run release -- --no-build
        env:
          NPM_CONFIG_PROVENANCE: true
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
      - if: always()
        run: git push --tags
