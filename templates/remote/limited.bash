# shellcheck shell=bash
# Running a program that may hang, flood or leave children behind. This needs bash: without a terminal,
# other shells give a job no process group of its own.

# run_limited SECONDS COMMAND INPUT...: run it once for each input, all within one limit, then end whatever
# it started. It sets the first run's results, as next_run does for each later one.
run_limited() {
  local seconds=$1 command=$2 both
  shift 2
  cut=$marker.cut
  both=$(
    exec 2>/dev/null
    [[ $BASHPID ]] || (:) # an old bash may give the first job here no process group of its own
    set -m
    {
      group=${BASHPID:-$(exec sh -c 'echo "$PPID"')}
      { run_each "$@" 2>&1 >&3 3>&- | keep_errors; } 3>&1 | {
        pass_on 32768
        kill -KILL -- "-$group"
      }
    } &
    wait
  )
  split_at "$marker.errors" "$both"
  all_output=$head all_errors=$tail
  next_run
}

# Marks the end of each run on both streams: with its exit code on stdout, with its time on stderr.
# The first run goes through sh, as the client's do. The others save starting it.
run_each() {
  local input TIMEFORMAT=$cut%3R shell=(/bin/sh -c)
  for input; do
    time printf '%s\n' "$input" | "${shell[@]}" "$command"
    printf '%s%s\n' "$cut" "$?"
    shell=(eval exec)
  done
  printf '\0' >&2
}

# Copy stdin up to a NUL, its end, that many bytes or the time limit.
pass_on() {
  local LC_ALL=C text=''
  IFS= read -r -d '' -n "$1" -t "$seconds" text
  printf %s%s "${2-}" "$text"
}

keep_errors() {
  pass_on 8192 "$marker.errors"
  printf '\0'
}

# Sets $output, $errors, $elapsed and $code, which is empty if the run had to be stopped.
next_run() {
  split_at "$cut" "$all_output"
  output=$head
  split_at $'\n' "$tail"
  code=$head all_output=$tail
  split_at "$cut" "$all_errors"
  errors=$head
  split_at $'\n' "$tail"
  elapsed=$head all_errors=$tail
}

# split_at SEPARATOR TEXT sets $head and $tail.
split_at() {
  local LC_ALL=C
  head=$2 tail=''
  [[ $2 == *"$1"* ]] || return 0
  head=${2%%"$1"*}
  tail=${2:${#head}+${#1}}
}
