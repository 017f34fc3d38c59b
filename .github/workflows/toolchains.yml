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
    name: ${{ matrix.lean }} on ${{ matrix.os }}${{ matrix.mathlib && ' with Mathlib' || '' }}, bridge ${{ matrix.bridge }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04]
        lean: [v4.19.0, v4.22.0, v4.25.0, v4.28.0, v4.30.0, v4.31.0, v4.32.0, v4.33.0, stable, nightly]
        mathlib: [false]
        bridge: ["on"]
        include:
          - { os: macos-latest, lean: v4.33.0, mathlib: false, bridge: "on" }
          - { os: ubuntu-24.04, lean: v4.33.0, mathlib: true, bridge: "on" }
          - { os: ubuntu-24.04, lean: v4.33.0, mathlib: true, bridge: "off" }
          - { os: ubuntu-24.04, lean: v4.25.0, mathlib: false, bridge: "off" }
    env:
      LEMMABOT_BRIDGE: ${{ matrix.bridge }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - run: pip install --constraint constraints.txt .
      - name: Pin the toolchain
        run: echo "leanprover/lean4:${{ matrix.lean }}" > examples/lean-toolchain
      - name: Install elan
        uses: leanprover/lean-action@v1
        with:
          lake-package-directory: examples
          auto-config: false
          use-github-cache: false
      - name: Add Mathlib, and specs that need it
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
          cat > Warehouse/Real.lean <<'EOF'
          import Mathlib

          theorem cost_le (a b : ℝ) (ha : 0 ≤ a) (hb : 1 ≤ b) : a ≤ a * b := by
            sorry

          theorem double_even (n : ℕ) : Even (n + n) := by
            sorry

          def triangle : ℕ → ℕ
            | 0 => 0
            | n + 1 => triangle n + n

          theorem triangle_eq (n : ℕ) : triangle n = ∑ i ∈ Finset.range n, i := by
            sorry

          theorem card_stocked_le (shelf sold : Finset ℕ) : (shelf \ sold).card ≤ shelf.card := by
            sorry

          def sumBelow (n : ℕ) : ℕ := Id.run do
            let mut total := 0
            for i in [0:n] do
              total := total + i
            return total

          theorem sumBelow_eq (n : ℕ) : sumBelow n = ∑ i ∈ Finset.range n, i := by
            sorry
          EOF
          echo "import Warehouse.Real" >> Warehouse.lean
      - name: Prove, refute, and build the result
        working-directory: examples
        run: |
          lemmabot prove . --write --json --budget 30 > report.json || [ $? = 1 ]
          jq -c '.results[] | {declaration, status, reason}' report.json
          jq -r '.notes[]' report.json
          jq -e '[.results[].status] | index("proved")' report.json
          lake build
      - name: Every part of the bridge builds on the newer versions, and refutes
        if: matrix.bridge == 'on' && !contains('v4.19.0 v4.22.0', matrix.lean)
        working-directory: examples
        run: |
          jq -e 'all(.notes[]; startswith("The bridge") | not)' report.json
          jq -e '[.results[].status] | index("refuted")' report.json
      - name: The specs that need Mathlib are proved
        if: matrix.mathlib
        working-directory: examples
        env:
          WANTED: >-
            cost_le double_even card_stocked_le
            ${{ matrix.bridge == 'on' && 'triangle_eq sumBelow_eq' || '' }}
        run: |
          for name in $WANTED; do
            jq -e --arg name "$name" 'any(.results[]; .declaration == $name and .status == "proved")' report.json
          done
