# shellcheck shell=bash
# Running a program that may hang, flood or leave children behind. This needs bash: without a terminal,
# other shells give a job no process group of its own.

# run_limited SECONDS INPUT COMMAND sets $output, $errors, $elapsed and $code, which is empty if
# the command had to be stopped.
run_limited() {
  local result cut=$marker.cut
  result=$(
    exec 2>/dev/null
    [[ $BASHPID ]] || (:) # an old bash may give the first job here no process group of its own
    set -m
    {
      group=${BASHPID:-$(exec sh -c 'echo "$PPID"')}
      {
        TIMEFORMAT=$cut%3R
        { time printf '%s\n' "$2" | /bin/sh -c "$3" 2>&1 >&3 3>&- | pass_on 4096 "$1" "$cut"; } 3>&1 2>&1
        printf '%s%s\0' "$cut" "${PIPESTATUS[1]}"
      } | {
        pass_on 32768 "$1" ''
        kill -KILL -- "-$group"
      }
    } &
    wait
  )
  output=${result%%"$cut"*} errors='' elapsed='' code=''
  if [[ $result == *"$cut"*"$cut"*"$cut"* ]]; then
    result=${result#*"$cut"}
    errors=${result%%"$cut"*}
    result=${result#*"$cut"}
    elapsed=${result%%"$cut"*}
    code=${result#*"$cut"}
  fi
}

# pass_on BYTES SECONDS PREFIX: copy stdin up to a NUL, its end, or either limit.
pass_on() {
  local LC_ALL=C text=''
  IFS= read -r -d '' -n "$1" -t "$2" text
  printf %s%s "$3" "$text"
}
