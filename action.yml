name: UCL conformance
description: Tests a UCL sidecar, a conversation reducer or saved streams, with a step summary, annotations and reports
branding:
  icon: check-circle
  color: green

inputs:
  start:
    description: The shell command that starts the sidecar
  target:
    description: A sidecar that already runs, as a URL, a gui.json or a project folder
  token:
    description: The sidecar's token, where the target does not carry it
  baseline:
    description: A YAML file of the checks that are known to fail
  require:
    description: The profiles that must be covered, with commas between
  strict:
    description: Whether warnings fail the run
    default: "false"
  args:
    description: More arguments. Quotes group words; nothing is expanded, and a backslash is itself.
  reports:
    description: The folder for report.json, junit.xml, report.html, report.md and badge.svg
    default: ucl-reports
  working-directory:
    description: Where to run, and where relative paths start
    default: .

outputs:
  verdict:
    description: conforms, fails, incomplete, or error when nothing could be tested
    value: ${{ steps.check.outputs.verdict }}

runs:
  using: composite
  steps:
    - name: Build ucl-conformance
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        if [[ ! -f dist/bin/ucl-conformance.js ]]; then
          npm ci --include=dev --ignore-scripts --no-audit --no-fund
          npm run build
        fi

    - name: Run the checks
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs travel in the environment, so that none is ever read as shell code.
      env:
        INPUT_START: ${{ inputs.start }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORTS: ${{ inputs.reports }}
      run: |
        refuse() { echo "::error::$1"; echo verdict=error >>"$GITHUB_OUTPUT"; exit 2; }
        args=()
        # Only quotes and white space mean anything, so a Windows path keeps its backslashes.
        piece=$'^(([[:space:]]+)|"([^"]*)"|\'([^\']*)\'|([^[:space:]"\']+))'
        rest="$INPUT_ARGS " word= begun=
        while [[ -n $rest ]]; do
          [[ $rest =~ $piece ]] || refuse "The input args has an unmatched quote."
          rest=${rest:${#BASH_REMATCH[1]}}
          if [[ -z ${BASH_REMATCH[2]} ]]; then
            word+=${BASH_REMATCH[3]}${BASH_REMATCH[4]}${BASH_REMATCH[5]} begun=yes
          elif [[ -n $begun ]]; then
            args+=("$word")
            word= begun=
          fi
        done
        case $INPUT_STRICT in
          true) args+=(--strict) ;;
          false | "") ;;
          *) refuse "The input strict must be true or false." ;;
        esac
        [[ -z $INPUT_START ]] || args+=("--start=$INPUT_START")
        [[ -z $INPUT_BASELINE ]] || args+=("--baseline=$INPUT_BASELINE")
        [[ -z $INPUT_REQUIRE ]] || args+=("--require=$INPUT_REQUIRE")
        [[ -z $INPUT_TOKEN ]] || export UCL_TOKEN=$INPUT_TOKEN
        out=${INPUT_REPORTS:-ucl-reports}
        args+=("--json=$out/report.json" "--junit=$out/junit.xml" "--html=$out/report.html")
        args+=("--markdown=$out/report.md" "--badge=$out/badge.svg")
        [[ -z $INPUT_TARGET ]] || args+=(-- "$INPUT_TARGET")

        status=0
        node "$GITHUB_ACTION_PATH/dist/bin/ucl-conformance.js" "${args[@]}" || status=$?
        verdicts=(conforms fails error incomplete)
        echo "verdict=${verdicts[status]:-error}" >>"$GITHUB_OUTPUT"
        exit "$status"
