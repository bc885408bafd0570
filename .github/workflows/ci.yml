name: Test and release

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
          # The linter compares the public interface with the release.
          fetch-depth: 0
          fetch-depth: 0 # The linters compare the interface with the release's.
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN"
      - name: Let Chromium make its sandbox
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  draft:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  attach:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        include:
          # As Mozilla's reviewers build it, so that theirs comes out the same.
          - { os: ubuntu-24.04-arm, task: package }
          # The older system, so that the command runs with an older C library too.
          - { os: ubuntu-22.04, task: package --command }
          - { os: macos-15, task: package --command }
          - { os: windows-2025, task: package --command }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: matrix.task == 'package'
        run: npm install --prefix "$RUNNER_TEMP" node@24 && echo "$RUNNER_TEMP/node_modules/.bin" >> "$GITHUB_PATH"
      - run: cargo xtask ${{ matrix.task }}
        env:
          CRUCIBLE_CONTACT: ${{ github.server_url }}/${{ github.repository }}
      # The pattern fails the job if the tag is not the version in Cargo.toml.
      - run: gh release upload "$GITHUB_REF_NAME" dist/crucible-*-"${GITHUB_REF_NAME#v}".zip --clobber
        env:
          GH_TOKEN: ${{ github.token }}
