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
    description: The name of the artifact with the results. Each job of a matrix needs its own.
    default: racebook

outputs:
  results:
    description: The folder with races.html, races.sarif and, without a server, the updated baseline file.
    value: ${{ steps.gate.outputs.results }}

# Inputs reach the scripts through the environment, never as part of a script's text.
runs:
  using: composite
  steps:
    - name: Install racebook
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/install" "$RUNNER_TEMP/racebook"
        echo "$RUNNER_TEMP/racebook/bin" >>"$GITHUB_PATH"
    - name: Run the tests
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_COMMAND: ${{ inputs.command }}
        GATE_OPTIONS: ${{ inputs.options }}
        GATE_REPEAT: ${{ inputs.repeat }}
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        RACEBOOK_URL: ${{ inputs.server }}
        RACEBOOK_TOKEN: ${{ inputs.token }}
      run: |
        "$GITHUB_ACTION_PATH/packaging/action/gate"
    - name: Keep the results
      if: ${{ !cancelled() && steps.gate.outputs.results }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.results }}
