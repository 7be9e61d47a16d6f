name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 install --locked --path . --root wgslive
      - run: wgslive/bin/wgslive check shaders
      - run: |
          cp README.md LICENSE-* wgslive/bin
          tar czf "wgslive-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C wgslive/bin .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: wgslive-*.tar.gz
  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes wgslive-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
