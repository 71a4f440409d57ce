# shellcheck shell=bash
# The degradation test. It is judged here, so that a deploy can test and commit in one exchange.

# run_degradation_test SECONDS COMMAND FULL_PAYLOAD LABEL MODEL OWN_TEXT...
run_degradation_test() {
  local seconds=$1 command=$2 payload=$3 label=$4 model=$5
  local own_texts=("$label" "${@:6}")
  # With no folder to write to, the script caches nothing and answers no capture.
  export FLEET_STATE=/dev/null
  run_limited "$seconds" "$command" '{}' '<>' "$payload"
  judge_run empty '' && judge_run garbage '' && judge_run full "$model"
  local verdict=$? version
  # A line that shows the model has proved that jq works.
  if [[ ! $model ]] || ((verdict != 0)); then
    version=$(jq --version 2>&1) || say jq_fails
    say jq "$version"
  fi
  return "$verdict"
}

# try_command COMMAND: run a segment's command, to learn why the script would hide it.
try_command() {
  # shellcheck disable=SC2016 # for the inner shell
  FLEET_COMMAND=$1 run_limited 1 'bash --norc -c "$FLEET_COMMAND" </dev/null' ''
  next_run
  say code "$code"
  say output "$output"
  say errors "$errors"
  say elapsed "$elapsed"
}

# judge_run NAME MODEL
judge_run() {
  local fault
  next_run
  find_fault "$2"
  say input "$1"
  say output "$output"
  say elapsed "$elapsed"
  [[ $fault ]] || return 0
  say fault "$fault"
  say code "$code"
  say errors "$errors"
  return 1
}

find_fault() {
  local LC_ALL=C text values own
  local null_value='(^|[^[:alnum:]/._-])null($|[^[:alnum:]/._-])'
  local escape_as_text='\\(e|033|x1[bB]|u001[bB])\['
  fault=''
  if ((${#output} > 8192)); then
    fault=flood
    output=''
    return
  fi
  remove_colors "$output"
  values=$text
  for own in "${own_texts[@]}"; do values=${values//"$own"/}; done
  if ((${#errors} > 4096)); then fault=stderr
  elif [[ ! $code ]]; then fault=hang
  elif ((code == 126)); then fault=not_executable
  elif ((code != 0)); then fault=exit_code
  elif [[ $errors ]]; then fault=stderr
  elif [[ $text != *[![:space:]]* ]]; then fault=blank
  elif [[ $text == *$'\r'* ]]; then fault=carriage_return
  elif [[ $values =~ $escape_as_text ]]; then fault=escapes_as_text
  elif [[ "${text#"${text%%[! ]*}"} " != "$label"[![:alnum:]?_-]* ]]; then fault=label
  elif [[ $values =~ $null_value ]]; then fault=null
  elif [[ $text != *"$1"* ]]; then fault=model
  fi
}

# Sets $text.
remove_colors() {
  local rest=$1
  text=''
  while [[ $rest == *$'\e['*m* ]]; do
    text+=${rest%%$'\e['*}
    rest=${rest#*$'\e['*m}
  done
  text+=$rest
}
