# shellcheck shell=bash
# Running an agent's own program.

# ask_version SECONDS PROGRAM. One that npm installed needs the node beside it.
ask_version() {
  # shellcheck disable=SC2016 # for the inner shell
  FLEET_CLIENT=$2 PATH=${2%/*}:$PATH run_limited "$1" '"$FLEET_CLIENT" --version' ''
  [[ $code == 0 ]] && say version "$output"
}

# run_through_prefix PROGRAM OPTIONS SECONDS: whether a command's output comes through it.
run_through_prefix() {
  # shellcheck disable=SC2016 # for the inner shell
  FLEET_PREFIX=$1 run_limited "$3" '"$FLEET_PREFIX"'"$2 'echo fleet\"-\"was-here'" ''
  say ran
  [[ $code == 0 && $output == *fleet-was-here* ]]
}

# try_bash_env SECONDS FILE: whether a script runs undisturbed when bash reads that file first.
try_bash_env() {
  # shellcheck disable=SC2016 # for the inner shell
  FLEET_FILE=$2 run_limited "$1" 'BASH_ENV=$FLEET_FILE bash --norc -c "printf undisturbed"' ''
  [[ $code == 0 && $output == undisturbed ]]
}

# enter_throw_away_home PROGRAM CONFIG_VARIABLE, with the settings on stdin. Sets $client_variables, which
# is all the environment that the client gets there.
enter_throw_away_home() {
  scratch='' terminal='' key=sk-ant-fleet-dummy-key-00000000000000000000
  trap end_client EXIT
  trap 'exit 1' HUP INT PIPE TERM
  if ! scratch=$(mktemp -d "${TMPDIR:-/tmp}/fleet-live.XXXXXX") || ! cd -P "$scratch" ||
    ! mkdir home config work tmp || ! cat >config/settings.json; then
    say obstacle "no throw-away directory can be made in ${TMPDIR:-/tmp}"
    return 1
  fi
  # Nothing listens on port 1, and the key opens no account.
  client_variables=(
    PATH="${1%/*}:$PATH" TERM=xterm-256color SHELL=/bin/sh HOME="$PWD/home" TMPDIR="$PWD/tmp"
    "$2=$PWD/config" ANTHROPIC_API_KEY="$key" ANTHROPIC_BASE_URL=http://127.0.0.1:1
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1
    DISABLE_AUTOUPDATER=1 FLEET_LIVE="$PWD" FLEET_CLIENT="$1"
  )
}

# run_doctor SECONDS PROGRAM CONFIG_VARIABLE, with the settings on stdin.
run_doctor() {
  enter_throw_away_home "$2" "$3" || return
  printf '%q ' exec env -i "${client_variables[@]}" "$2" doctor >doctor.bash
  run_limited "$1" 'cd work && exec bash --norc ../doctor.bash </dev/null' ''
  say output "$output"
}

# boot_client SECONDS PROGRAM CONFIG_VARIABLE SETTINGS COLUMNS ROWS COMMAND CONFIG_DIRECTORY SCRIPT PLUGIN_SIGN
# Start the client on a terminal of its own, in a throw-away home, until its status line has been drawn.
boot_client() {
  local launch plugin_sign=${10}
  command -v script >/dev/null || { say obstacle 'the program script, which provides a terminal, is missing'; return; }
  enter_throw_away_home "$2" "$3" <<<"$4" || return
  { mkfifo keyboard && skip_first_questions; } || { say obstacle 'jq or mkfifo does not work'; return; }
  [[ ! $plugin_sign ]] || copy_plugin "$8" "$9" || { say obstacle "fleet's plugin cannot be copied"; return; }

  # shellcheck disable=SC2016 # for the shell that script starts
  launch='echo $$ >"$FLEET_LIVE/pid"; stty cols '"$5 rows $6"'; cd "$FLEET_LIVE/work" && exec "$FLEET_CLIENT"'
  if [[ $OSTYPE == linux* ]]; then set -- "$@" -q -c "$launch" /dev/null; else set -- "$@" -q /dev/null sh -c "$launch"; fi
  # A keyboard that stays silent until this shell closes it. Apple's script takes a pipe, but no FIFO.
  exec 9<>keyboard
  # shellcheck disable=SC2002
  cat 9>&- <keyboard 2>/dev/null | env -i "${client_variables[@]}" FLEET_COMMAND="$7" FLEET_HOME="$HOME" \
    FLEET_CONFIG="$3=$8" FLEET_HOSTNAME="${FLEET_HOSTNAME-}" script "${@:11}" 9>&- >screen 2>&1 &
  terminal=$!

  wait_for_line "$1"
  kill -0 "$terminal" 2>/dev/null || say ended
  say_output wrapped_failure cat state/cache/wrapped.* 2>/dev/null
  [[ ! -e $plugin_sign ]] || say plugin_ran
  say_output screen tail -c 262144 screen
  say_output payload cat payload 2>/dev/null
  say_output line cat line 2>/dev/null
}

# A new client would ask for a theme, whether to use the key, and whether to trust the directory.
skip_first_questions() {
  jq -n --arg key "${key: -20}" --arg work "$PWD/work" '{
    hasCompletedOnboarding: true, customApiKeyResponses: {approved: [$key]},
    projects: {($work): {hasTrustDialogAccepted: true}}}' >config/.claude.json
}

# copy_plugin CONFIG_DIRECTORY SCRIPT. The statusLine becomes a project's, for which the module asks for the name.
copy_plugin() {
  mkdir config/skills work/.claude && mv config/settings.json work/.claude/ &&
    cp -RL "$1/skills/fleet-host" config/skills/ && ln -s "$2" config/
}

# Until the relay's last row is on the screen and the plugin has run. Once the command has run, the client
# has three seconds to draw it.
wait_for_line() {
  local limit=$((SECONDS + $1))
  while ((SECONDS < limit)) && kill -0 "$terminal" 2>/dev/null; do
    # Writing is how a lost connection is noticed.
    say_output waiting :
    nap 0.03
    [[ -e line && -e ${plugin_sign:-line} ]] || continue
    grep -q fleet-end-of-line screen && return
    ((limit < SECONDS + 4)) || limit=$((SECONDS + 4))
  done
}

# A client that is still waiting for the command gets time to end it. Any other has nothing to save.
end_client() {
  local client='' naps=0
  trap '' HUP INT PIPE TERM
  if [[ $terminal ]]; then
    while [[ ! -s pid ]] && ((naps++ < 20)); do nap; done
    read -r client <pid
    if [[ $client && ! -e line ]] && kill -TERM -- "-$client"; then
      while kill -0 "$terminal" && ((naps++ < 40)); do nap; done
    fi
    [[ $client ]] && kill -KILL -- "-$client"
    kill -KILL "$terminal"
    exec 9>&-
    wait "$terminal"
  fi
  cd / && [[ $scratch ]] && rm -rf "$scratch"
} 2>/dev/null
