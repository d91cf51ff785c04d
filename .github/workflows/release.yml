# A tag such as v0.2.0 drafts a release with the wheels. Started by hand, it only builds them.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # Debian has a static archive of each library. The manylinux images do not.
    container: python:3.12-bookworm
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/install-packages build
      - run: scripts/build-wheel dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist

  macos:
    strategy:
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    env:
      MACOSX_DEPLOYMENT_TARGET: "15.0" # that of Homebrew's archives
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: brew install pkgconf libyaml yajl pcre2 xxhash libmd zlib
      # The system's zlib has no archive, and Homebrew keeps its own out of the way.
      - run: PKG_CONFIG_PATH="$(brew --prefix zlib)/lib/pkgconfig" scripts/build-wheel dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: [linux, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      # The pattern matches nothing, and the step fails, if the tag is not the wheels' version.
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag downwind-"${GITHUB_REF_NAME#v}"-*.whl
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
