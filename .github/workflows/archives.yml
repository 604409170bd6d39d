# Builds the plugin's archive for each platform. docs/contributing/releasing.md says what to do with them.
name: Archives

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  crates:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Check versions, and package the crates
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
        run: cargo xtask release ${TAG:+--tag "$TAG"}

  archive:
    needs: crates
    strategy:
      fail-fast: false
      matrix:
        # An executable needs a glibc as new as the one that built it, hence the older Ubuntu.
        include:
          - { platform: linux-amd64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-amd64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build the archive
        env:
          URL: ${{ vars.FERROSPAN_DOWNLOAD_URL }}
        run: cargo xtask dist --out dist ${URL:+--download-url "$URL"}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/*-${{ matrix.platform }}.tar.gz*
          if-no-files-found: error
