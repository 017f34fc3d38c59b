name: lemmabot
description: Prove the `sorry` specs that a pull request affects, and refute the false ones.
branding:
  icon: check-circle
  color: green

inputs:
  commit:
    description: "`true` pushes the proofs to the pull request. Needs `contents: write`."
    default: "false"
  budget:
    description: Seconds for each declaration. By default, the repository's setting.
    default: ""
  deadline:
    description: Seconds for the whole search.
    default: "3600"
  token:
    description: Fetches the base, and pushes. The project's code is not given it.
    default: ${{ github.token }}

outputs:
  conclusion:
    description: "`success`, `neutral` or `failure`."
    value: ${{ steps.review.outputs.conclusion }}
  report:
    description: The path of the JSON that `lemmabot review --json` printed.
    value: ${{ steps.review.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.14"
        update-environment: false

    - id: install
      name: Install lemmabot
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # `-I` keeps the checkout's own Python files from standing in for ours.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/lemmabot"
        "$RUNNER_TEMP/lemmabot/bin/python" -I -m pip install --quiet \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    - id: fetch
      name: Fetch the base
      shell: bash
      env:
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$RUNNER_TEMP/lemmabot/bin/python" -I -m cli.action fetch'

    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: |
          ${{ runner.temp }}/lemmabot-cache/bridges
          ${{ runner.temp }}/lemmabot-cache/premises
        key: lemmabot-${{ runner.os }}-${{ runner.arch }}-${{ steps.fetch.outputs.key }}

    - id: review
      name: Review
      shell: bash
      env:
        INPUT_BASE: ${{ steps.fetch.outputs.base }}
        INPUT_HEAD: ${{ steps.fetch.outputs.head }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_DEADLINE: ${{ inputs.deadline }}
        LEMMABOT_CACHE_DIR: ${{ runner.temp }}/lemmabot-cache
      run: '"$RUNNER_TEMP/lemmabot/bin/python" -I -m cli.action review'

    - if: steps.cache.outputs.cache-hit != 'true' && steps.review.outputs.cached == 'true'
      uses: actions/cache/save@v6
      with:
        path: |
          ${{ runner.temp }}/lemmabot-cache/bridges
          ${{ runner.temp }}/lemmabot-cache/premises
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - id: finish
      name: Push and conclude
      shell: bash
      env:
        INPUT_CONCLUSION: ${{ steps.review.outputs.conclusion }}
        INPUT_MADE: ${{ steps.review.outputs.commit }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$RUNNER_TEMP/lemmabot/bin/python" -I -m cli.action finish'
