# Tries the bridge where the test suite does not: on other Lean versions, on macOS and on Mathlib.
name: Toolchains
on:
  workflow_dispatch:
  schedule:
    - cron: "17 4 * * 1"
  pull_request:
    paths: ["prover/lean/**", ".github/workflows/toolchains.yml"]
permissions:
  contents: read
jobs:
  prove:
    name: ${{ matrix.lean }} on ${{ matrix.os }}${{ matrix.mathlib && ' with Mathlib' || '' }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04]
        lean: [v4.25.0, v4.28.0, v4.30.0, v4.31.0, v4.32.0, v4.33.0, stable, nightly]
        mathlib: [false]
        include:
          - { os: macos-latest, lean: v4.33.0, mathlib: false }
          - { os: ubuntu-24.04, lean: v4.33.0, mathlib: true }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install --constraint constraints.txt .
      - name: Pin the toolchain
        run: echo "leanprover/lean4:${{ matrix.lean }}" > examples/lean-toolchain
      - name: Install elan
        uses: leanprover/lean-action@v1
        with:
          lake-package-directory: examples
          auto-config: false
          use-github-cache: false
      - name: Add Mathlib, and a spec that needs its tactics
        if: matrix.mathlib
        working-directory: examples
        run: |
          cat >> lakefile.toml <<EOF

          [[require]]
          name = "mathlib"
          scope = "leanprover-community"
          rev = "${{ matrix.lean }}"
          EOF
          lake update
          lake exe cache get
          cat > Warehouse/Real.lean <<EOF
          import Mathlib

          theorem cost_le (a b : ℝ) (ha : 0 ≤ a) (hb : 1 ≤ b) : a ≤ a * b := by
            sorry
          EOF
          echo "import Warehouse.Real" >> Warehouse.lean
      - name: Prove, refute, and build the result
        working-directory: examples
        run: |
          lemmabot prove . --write --json --budget 30 > report.json || [ $? = 1 ]
          jq -c '.results[] | {declaration, status, reason}' report.json
          jq -e '[.results[].status] | index("proved") and index("refuted")' report.json
          jq -e 'all(.results[]; .declaration != "cost_le" or .status == "proved")' report.json
          lake build
