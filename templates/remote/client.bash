# shellcheck shell=bash
# Running an agent's own program.

# ask_version SECONDS PROGRAM. One that npm installed needs the node beside it.
ask_version() {
  # shellcheck disable=SC2016 # for the inner shell
  FLEET_CLIENT=$2 PATH=${2%/*}:$PATH run_limited "$1" '"$FLEET_CLIENT" --version' ''
  next_run
  [[ $code == 0 ]] && say version "$output"
}

# boot_client SECONDS PROGRAM COLUMNS ROWS SETTINGS COMMAND CONFIG_VARIABLE
# Start the client on a terminal of its own, in a throw-away home, until its status line has been drawn.
boot_client() {
  local key=sk-ant-fleet-dummy-key-00000000000000000000 launch
  command -v script >/dev/null || { say obstacle 'the program script, which provides a terminal, is missing'; return; }
  scratch='' terminal=''
  trap end_client EXIT
  trap 'exit 1' HUP INT PIPE TERM
  if ! scratch=$(mktemp -d "${TMPDIR:-/tmp}/fleet-live.XXXXXX") || ! cd -P "$scratch" ||
    ! mkdir home config work tmp || ! mkfifo keyboard || ! printf %s "$5" >config/settings.json ||
    ! jq -n --arg key "${key: -20}" --arg work "$PWD/work" '{
        hasCompletedOnboarding: true, customApiKeyResponses: {approved: [$key]},
        projects: {($work): {hasTrustDialogAccepted: true}}}' >config/.claude.json; then
    say obstacle "no throw-away directory can be made in ${TMPDIR:-/tmp}"
    return
  fi

  # shellcheck disable=SC2016 # for the shell that script starts
  launch='echo $$ >"$FLEET_LIVE/pid"; stty cols '"$3 rows $4"'; cd "$FLEET_LIVE/work" && exec "$FLEET_CLIENT"'
  if [[ $OSTYPE == linux* ]]; then set -- "$@" -q -c "$launch" /dev/null; else set -- "$@" -q /dev/null sh -c "$launch"; fi
  # Nothing listens on port 1, and the key opens no account.
  env -i PATH="${2%/*}:$PATH" TERM=xterm-256color SHELL=/bin/sh HOME="$PWD/home" TMPDIR="$PWD/tmp" \
    "$7=$PWD/config" ANTHROPIC_API_KEY=$key ANTHROPIC_BASE_URL=http://127.0.0.1:1 \
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1 \
    FLEET_LIVE="$PWD" FLEET_CLIENT="$2" FLEET_COMMAND="$6" FLEET_HOME="$HOME" \
    script "${@:8}" <>keyboard >screen 2>&1 &
  terminal=$!

  wait_for_line "$1"
  kill -0 "$terminal" 2>/dev/null || say ended
  say_output screen tail -c 262144 screen
  say_output payload cat payload 2>/dev/null
  say_output line cat line 2>/dev/null
}

# Until the command has run and the screen has then stood still for a moment.
wait_for_line() {
  local limit=$((SECONDS + $1)) still=0 size last_size=''
  while ((SECONDS < limit && still < 8)) && kill -0 "$terminal" 2>/dev/null; do
    # Writing is how a lost connection is noticed.
    say_output waiting :
    nap
    [[ -e line ]] || continue
    size=$(wc -c <screen)
    if [[ $size == "$last_size" ]]; then still=$((still + 1)); else still=0; fi
    last_size=$size
  done
}

end_client() {
  local client='' naps=0
  trap '' HUP INT PIPE TERM
  if [[ $terminal ]]; then
    while [[ ! -s pid ]] && ((naps++ < 20)); do nap; done
    read -r client <pid
    [[ $client ]] && kill -TERM -- "-$client"
    while kill -0 "$terminal" && ((naps++ < 40)); do nap; done
    [[ $client ]] && kill -KILL -- "-$client"
    kill -KILL "$terminal"
    wait "$terminal"
  fi
  cd / && [[ $scratch ]] && rm -rf "$scratch"
} 2>/dev/null
