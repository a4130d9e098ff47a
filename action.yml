name: Pawl
description: Fails a change that breaks, leaks or weakens anything
branding: {icon: check-circle, color: gray-dark}

inputs:
  args:
    description: More arguments for `pawl check`, such as `--fast` or `--strict`
    default: ""
  label:
    description: The label by which a maintainer approves the allowances of the newest commit
    default: pawl-approved
  working-directory:
    description: The folder that was checked out
    default: .
  token:
    description: Reads the pull request's reviews. The check itself never sees it
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: echo "hash=$(find Cargo.* crates -type f | sort | xargs cat | git hash-object --stdin)" >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v4
      with: {path: "${{ runner.temp }}/pawl", key: "pawl-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}"}

    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --path crates/cli --root "$RUNNER_TEMP/pawl"

    # Saved before any of the project's code runs, and whatever the verdict is.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with: {path: "${{ runner.temp }}/pawl", key: "${{ steps.cache.outputs.cache-primary-key }}"}

    - id: approval
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        LABEL: ${{ inputs.label }}
      run: |
        person=$(python3 -I "$GITHUB_ACTION_PATH/scripts/approver.py" "$LABEL")
        echo "person=$person" >> "$GITHUB_OUTPUT"

    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        PERSON: ${{ steps.approval.outputs.person }}
      run: |
        read -ra args <<< "$ARGS"
        "$RUNNER_TEMP/pawl/bin/pawl" check "${args[@]}" ${PERSON:+--approved-by "$PERSON"}
