# shellcheck shell=bash
# The degradation test. It is judged here, so that a deploy can test and commit in one exchange.
#
# With FLEET_TRIAL=report, fleet's script also prints a line of \037SEGMENT=TEXT for each segment of the
# layout that it chose. An older script, or somebody's own, reports nothing.

# run_degradation_test SECONDS COMMAND LABEL AGENT NON_ASCII_PAYLOAD FULL_PAYLOAD MODEL UNREPORTED [EXTRA]...
#   MODEL       is in the full payload; empty where there is no jq to read it
#   UNREPORTED  what to ask of a script that reports nothing: any of the words model and values
#   EXTRA       text WORDS: the user's own, which may say null
#               command SEGMENT SECONDS CODE: to try if the script hides that segment
run_degradation_test() {
  local seconds=$1 command=$2 label=$3 agent=$4 non_ascii=$5 payload=$6 model=$7 unreported=$8
  local own_texts=("$label") commands=() verdict
  shift 8
  while (($#)); do
    case $1 in
      text) own_texts+=("$2") && shift 2 ;;
      *) commands+=("$2" "$3" "$4") && shift 4 ;;
    esac
  done
  # With no folder to write to, the script caches nothing and answers no capture.
  export FLEET_STATE=/dev/null FLEET_TRIAL=report
  run_limited "$seconds" "$command" '{}' '<>' "$non_ascii" "$payload"
  judge_run empty "$agent" && judge_run garbage "$agent" && judge_run non_ascii "$agent" &&
    judge_run full "${model:-$agent}"
  verdict=$?
  # A script that read the model has proved that jq works.
  if ((verdict != 0)) || [[ $reports != *$'\037'model_name=* ]]; then ask_jq; fi
  if ((verdict != 0)); then ask_bash_env; else try_hidden_commands "${commands[@]}"; fi
  return "$verdict"
}

ask_jq() {
  local version
  version=$(jq --version 2>&1) || say jq_fails
  say jq "$version"
}

# Every bash that runs a script first reads the file in BASH_ENV.
ask_bash_env() {
  [[ ${BASH_ENV-} ]] || return 0
  run_limited 5 'bash --norc -c :' ''
  [[ $output$errors ]] || return 0
  say bash_env "$BASH_ENV"
  say bash_env_prints "$output$errors"
}

# try_hidden_commands [SEGMENT SECONDS CODE]...
# The script hides a command segment that fails or is slow, and keeps quiet about why.
try_hidden_commands() {
  while (($#)); do
    if [[ $reports == *$'\037'"custom_$1="$'\n'* ]]; then
      say hidden "$1"
      # shellcheck disable=SC2016 # for the inner shell
      FLEET_COMMAND=$3 run_limited "$2" 'bash --norc -c "$FLEET_COMMAND" </dev/null' ''
      say code "$code"
      say output "$output"
      say errors "$errors"
      say elapsed "$elapsed"
    fi
    shift 3
  done
}

# judge_run INPUT MODEL_NAME. If the run passes, it moves on to the next.
judge_run() {
  local fault
  take_reports
  find_fault "$@"
  say input "$1"
  say output "$output"
  say elapsed "$elapsed"
  [[ $fault ]] || { next_run; return 0; }
  say fault "$fault"
  say code "$code"
  say errors "$errors"
  return 1
}

# Moves the script's reports from $output to $reports.
take_reports() {
  local rest=$output count
  output='' reports=''
  for ((count = 0; count < 500; count++)); do
    [[ $rest == *$'\037'* ]] || break
    split_at $'\037' "$rest"
    output+=$head
    split_at $'\n' "$tail"
    reports+=$'\037'$head$'\n' rest=$tail
  done
  output+=$rest
}

# find_fault INPUT MODEL_NAME
find_fault() {
  local LC_ALL=C text values
  local null_value='(^|[^[:alnum:]/._-])null($|[^[:alnum:]/._-])'
  local escape_as_text='\\(e|033|x1[bB]|u001[bB])\['
  fault=''
  if ((${#output} > 8192)); then
    fault=flood
    output=''
    return
  fi
  remove_colors "$output"
  find_values
  if ((${#errors} > 4096)); then fault=stderr
  elif [[ ! $code ]]; then fault=hang
  elif ((code == 126)); then fault=not_executable
  elif ((code != 0)); then fault=exit_code
  elif [[ $errors ]]; then fault=stderr
  elif [[ $text != *[![:space:]]* ]]; then fault=blank
  elif [[ $text == *$'\r'* ]]; then fault=carriage_return
  elif [[ $values =~ $escape_as_text ]]; then fault=escapes_as_text
  elif ! starts_with_label; then fault=label
  elif [[ $values =~ $null_value ]]; then fault=null
  elif ! shows_model "$@"; then fault=model
  fi
}

# Sets $values: $text without what the user wrote, named or printed.
find_values() {
  local own
  values=''
  [[ $reports || $unreported == *values* ]] || return 0
  values=$text
  [[ $values == *null* || $values == *\\* ]] || return 0
  split_at $'\n' "$reports"
  while [[ $head ]]; do
    own=${head#*=}
    case ${head#?} in
      custom_*=*null* | custom_*=*\\* | badge=*null* | branch=*null*) values=${values/"$own"/} ;;
    esac
    split_at $'\n' "$tail"
  done
  for own in "${own_texts[@]}"; do values=${values//"$own"/}; done
}

# The label ends where its colour does, or at a character that no name has.
starts_with_label() {
  local start=${text#"${text%%[! ]*}"}
  [[ "$start " == "$label"[![:alnum:]?_-]* || ($start == "$label"* && $output == *"$label"$'\e[0m'*) ]]
}

# shows_model INPUT MODEL_NAME
shows_model() {
  if [[ ! $reports ]]; then
    [[ $1 != full || $unreported != *model* || $text == *"$model"* ]]
  elif [[ $reports == *$'\037'model_name=* ]]; then
    split_at $'\037'model= "$reports"
    [[ $reports == *$'\037'"model_name=$2"$'\n'* && $text == *"${tail%%$'\n'*}"* ]]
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
