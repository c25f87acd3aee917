name: racebook
description: Run tests under ThreadSanitizer, and fail only for a race that is new.

inputs:
  command:
    description: The test command. It is split into words, which may be quoted; no shell runs it.
    default: opam exec -- dune runtest
  working-directory:
    description: Where the command runs.
    default: .
  repeat:
    description: How often the tests run on the default branch, a number or auto. Elsewhere they run once.
    default: auto
  baseline:
    description: The baseline file, from the checkout's root. It is used when there is no server or no token.
    default: racebook.baseline
  server:
    description: The address of a racebook server.
    default: ""
  token:
    description: An upload token for the server.
    default: ""
  options:
    description: More options for racebook run, split like the command.
    default: ""
  artifact:
    description: The name of the artifact with the results, or false for none. In a matrix the default ends in the leg's name.
    default: racebook
  cache:
    description: Whether to keep the build of racebook in the repository's cache, true or false.
    default: "true"

outputs:
  results:
    description: The folder with races.html, races.sarif and, without a server, the updated baseline file.
    value: ${{ steps.gate.outputs.results }}

# Inputs reach the scripts through the environment, never as part of a script's text.
runs:
  using: composite
  steps:
    - name: Name the build
      id: build
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/packaging/action/name-build"
    - name: Restore the build
      id: restore
      if: ${{ inputs.cache != 'false' }}
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ steps.build.outputs.prefix }}
    - name: Install racebook
      shell: bash
      env:
        INSTALL_PREFIX: ${{ steps.build.outputs.prefix }}
        INSTALL_IS_RESTORED: ${{ steps.restore.outputs.cache-hit }}
      run: |
        "$GITHUB_ACTION_PATH/packaging/action/install"
    # Here, since actions/cache would save nothing after a job that has found a race.
    - name: Save the build
      if: ${{ inputs.cache != 'false' && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ steps.build.outputs.prefix }}
    - name: Run the tests
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_COMMAND: ${{ inputs.command }}
        GATE_OPTIONS: ${{ inputs.options }}
        GATE_REPEAT: ${{ inputs.repeat }}
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_ARTIFACT: ${{ inputs.artifact }}
        GATE_MATRIX: ${{ toJSON(matrix) }}
        GATE_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        RACEBOOK_URL: ${{ inputs.server }}
        RACEBOOK_TOKEN: ${{ inputs.token }}
      run: |
        "$GITHUB_ACTION_PATH/packaging/action/gate"
    - name: Keep the results
      if: ${{ !cancelled() && steps.gate.outputs.artifact }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.gate.outputs.artifact }}
        path: ${{ steps.gate.outputs.results }}
