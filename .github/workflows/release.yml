name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  try:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0, persist-credentials: false}
      - run: scripts/try-packages

  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-latest, target: x86_64-unknown-linux-gnu}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu}
          - {runner: macos-latest, target: aarch64-apple-darwin}
          - {runner: macos-latest, target: x86_64-apple-darwin}
          - {runner: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --profile dist --out dist
      - name: Pack the wheel's binary with its man pages and completions
        shell: bash
        env:
          NAME: pawl-${{ matrix.target }}
        run: |
          python -m zipfile --extract dist/*.whl wheel
          mkdir -p "$NAME/completions" packages
          cp wheel/*.data/scripts/pawl* README.md LICENSE-* "$NAME"
          chmod +x "$NAME"/pawl*
          "$NAME/pawl" completions --man "$NAME/man"
          for shell in bash zsh fish powershell; do
            "$NAME/pawl" completions "$shell" > "$NAME/completions/pawl.$shell"
          done
          tar -czf "packages/$NAME.tar.gz" "$NAME"
          cp dist/*.whl packages
      - uses: actions/upload-artifact@v4
        with: {name: "${{ matrix.target }}", path: packages}

  publish:
    if: github.ref_type == 'tag'
    needs: [try, build]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with: {path: packages, merge-multiple: true}
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir dist && cp packages/*.whl dist
          (cd packages && sha256sum -- * > ../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" packages/* SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
      - uses: pypa/gh-action-pypi-publish@release/v1
