# shellcheck shell=dash
# Facts about an agent's program, and the variables that steer it.

# find_users_program NAME AGENT_FOLDER sets $found, also where only the user's own shell would look.
find_users_program() {
  local directory places="$PATH:$HOME/$2/local:$HOME/.npm-global/bin:$HOME/.bun/bin:$HOME/.volta/bin"
  local nvm=
  for directory in "$HOME"/.nvm/versions/node/*/bin; do nvm=:$directory$nvm; done
  find_program "$1" "$places$nvm"
}

# observe_program NAME_OR_PATH AGENT_FOLDER says what keeps it from running, if anything.
observe_program() {
  local first='' second=''
  expand_home "$1"
  case $expanded in
    /*) ;;
    */*) return 0 ;; # it depends on the directory that the client starts in
    *) command -v -- "$1" >/dev/null || find_users_program "$@" || say not_found; return 0 ;;
  esac
  [ -f "$expanded" ] || { say absent; return 0; }
  [ -x "$expanded" ] || say not_executable
  { read -r first second _ <"$expanded"; } 2>/dev/null
  case $first:$second in
    '#!'*/env:[!-]*) find_users_program "$second" "$2" || say interpreter_missing "$second" ;;
    '#!/'*) [ -x "${first#??}" ] || say interpreter_missing "${first#??}" ;;
  esac
}

# observe_wrapped_failure SCRIPT: the note that the script leaves while its wrapped line fails. One from before
# the last deploy may be of another line.
observe_wrapped_failure() {
  local note
  read_hostname
  note=$state_dir/cache/wrapped.$short_hostname.$(printf %s "$1" | tr / %)
  # shellcheck disable=SC3013 # every sh has -nt
  [ ! -f "$note" ] || [ "$state_dir/state.json" -nt "$note" ] || say_output wrapped_failure cat "$note"
}

# observe_client NAME FOLDER SECONDS
observe_client() {
  find_users_program "$1" "$2" || return 0
  say program "$found"
  in_bash ask_version "$3" "$found" 2>/dev/null
  return 0
}

# observe_variables NAME...: their values here, and the lines that mention them in shells' start-up files.
observe_variables() {
  local name value pattern='' file
  for name; do
    eval "value=\${$name-}"
    [ -n "$value" ] && say "$name" "$value"
    pattern=$pattern${pattern:+|}$name
  done
  set --
  for file in "$system_root"/etc/profile "$system_root"/etc/profile.d/*.sh "$system_root"/etc/bash.bashrc \
    "$HOME"/.profile "$HOME"/.bash_profile "$HOME"/.bash_login "$HOME"/.bashrc "$HOME"/.bash_aliases \
    "$HOME"/.bashrc.d/* "${ZDOTDIR:-$HOME}"/.zshenv "${ZDOTDIR:-$HOME}"/.zprofile "${ZDOTDIR:-$HOME}"/.zshrc \
    "${ZDOTDIR:-$HOME}"/.zlogin "$HOME"/.config/zsh/.zshrc "$HOME"/.config/zsh/.zprofile \
    "$HOME"/.config/fish/config.fish "$HOME"/.config/fish/conf.d/*.fish \
    "$HOME"/.cshrc "$HOME"/.tcshrc "$HOME"/.login "$HOME"/.kshrc; do
    [ -f "$file" ] && set -- "$@" "$file"
  done
  # /dev/null makes grep name the file even if there is only one.
  [ $# = 0 ] || say_output start_up_lines env LC_ALL=C grep -E "$pattern" /dev/null "$@" 2>/dev/null
  return 0
}

# ask_doctor SECONDS PROGRAM CONFIG_VARIABLE SETTINGS. The settings go on stdin: an argument has a size
# limit, and shows in ps.
ask_doctor() {
  flush
  printf %s "$4" | in_bash run_doctor "$1" "$2" "$3"
}

# try_shell_prefix PROGRAM OPTIONS SECONDS [SEARCH_PATH]. With 0 seconds it is only looked for.
try_shell_prefix() {
  found=$1
  case $1 in
    /*) [ -f "$1" ] && [ -x "$1" ] ;;
    [~$]*) false ;; # the client expands nothing in it
    */*) return 0 ;; # it depends on the directory that the client starts in
    *) find_program "$1" "${4:-$PATH}" ;;
  esac || { say missing; return 1; }
  [ "$3" = 0 ] || in_bash run_through_prefix "$found" "$2" "$3"
}
