name: skillwright
description: Validates a repository's agent skills, and runs the scenarios of those that a change touches.

inputs:
  paths:
    description: The skills or folders to search, one on each line. The default is the whole repository.
    default: ""
  flags:
    description: More flags for `skill-writer suite`, one on each line with its value. No shell reads them.
    default: ""
  changed:
    description: The ref to compare with. `auto` is the base of a pull request or of a push, and `all` runs every skill.
    default: auto
  comment:
    description: Whether to keep a comment with the summary on the pull request.
    default: "true"
  token:
    description: The token for that comment. No agent gets it.
    default: ${{ github.token }}
  name:
    description: Names the cache, the artifact and the comment. Give each use of this action in a workflow its own.
    default: skills

outputs:
  result:
    description: "`passed`, `failed`, `stopped` if the suite could not finish, or `validated` if it had no secrets to run with."
    value: ${{ steps.gate.outputs.result }}
  reports:
    description: The folder that holds the reports.
    value: ${{ steps.gate.outputs.reports }}

# Inputs and events reach the scripts only as variables and files, so no text of theirs is ever a part of a command.
runs:
  using: composite
  steps:
    - name: Build skillwright
      id: build
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm ci --ignore-scripts --no-audit --no-fund
        npx --no-install tsx build/build.ts

    - name: Restore the reusable runs
      uses: actions/cache/restore@v5
      with:
        path: |
          ${{ runner.temp }}/skillwright/${{ inputs.name }}/_suites/reusable
          ${{ runner.temp }}/skillwright/${{ inputs.name }}/*/reports/*-report.json
        key: skillwright/${{ inputs.name }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: skillwright/${{ inputs.name }}/

    - name: Check the skills
      id: gate
      shell: bash
      run: exec node "$GITHUB_ACTION_PATH/dist/action.cjs" gate
      env:
        SKILLWRIGHT_PATHS: ${{ inputs.paths }}
        SKILLWRIGHT_FLAGS: ${{ inputs.flags }}
        SKILLWRIGHT_CHANGED: ${{ inputs.changed }}
        SKILLWRIGHT_NAME: ${{ inputs.name }}

    - name: Save the reusable runs
      if: always() && steps.gate.outputs.ran == 'true'
      uses: actions/cache/save@v5
      with:
        path: |
          ${{ runner.temp }}/skillwright/${{ inputs.name }}/_suites/reusable
          ${{ runner.temp }}/skillwright/${{ inputs.name }}/*/reports/*-report.json
        key: skillwright/${{ inputs.name }}/${{ github.run_id }}-${{ github.run_attempt }}

    - name: Upload the reports
      id: upload
      if: always() && steps.gate.outputs.reports != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}
        # The stored runs too, since `report` needs them to take in a review.
        path: |
          ${{ runner.temp }}/skillwright/${{ inputs.name }}
          !${{ runner.temp }}/skillwright/${{ inputs.name }}/_suites/reusable
        include-hidden-files: true
        overwrite: true

    - name: Comment on the pull request
      if: always() && inputs.comment == 'true' && steps.gate.outputs.summary != ''
      shell: bash
      run: exec node "$GITHUB_ACTION_PATH/dist/action.cjs" comment
      env:
        SKILLWRIGHT_NAME: ${{ inputs.name }}
        SKILLWRIGHT_TOKEN: ${{ inputs.token }}
        SKILLWRIGHT_SUMMARY: ${{ steps.gate.outputs.summary }}
        SKILLWRIGHT_ARTIFACT: ${{ steps.upload.outputs.artifact-url }}
