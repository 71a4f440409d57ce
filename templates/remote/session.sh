# shellcheck shell=dash
# What holds for a whole connection.

start_session() {
  # ssh may pass on an LC_ALL that this host lacks, and every bash would then complain on stderr.
  unset CDPATH BLOCK_SIZE LS_BLOCK_SIZE COLUMNS LC_ALL
  case $HOME in ?*/) HOME=${HOME%/} ;; esac
  go_home
  state_dir=$HOME/.local/state/fleet
  # The demo and the tests move the system's own paths, to leave the real ones unread.
  system_root=${FLEET_SYSTEM_ROOT-}
  ssh_path=$PATH
  # A login shell has these, an SSH command often does not.
  PATH=$PATH:$system_root/opt/homebrew/bin:$system_root/home/linuxbrew/.linuxbrew/bin
  PATH=$PATH:$system_root/usr/local/bin:$HOME/.local/bin
  clean_up=: unsent='' shared_home=''
  trap '$clean_up' EXIT
  trap 'exit 1' HUP INT PIPE TERM
  say_lacking_programs
}

# Without these, a later step would fail with a false cause, such as a file that cannot be read.
say_lacking_programs() {
  local program
  for program in cat chmod cp ls mkdir mv rm; do
    command -v "$program" >/dev/null || { say lacks_program "$program" && say ssh_path "$ssh_path"; }
  done
}

go_home() {
  cd "$HOME" 2>/dev/null || cd / || exit
}

end_request() {
  clean_up_now
  say end
  flush
}

clean_up_now() {
  $clean_up
  clean_up=:
}

# Runs the functions `request` and `meanwhile` side by side. The second answers into a file without a name,
# so that the two answers do not mix. Where there is no room for that file, one runs after the other.
run_side_by_side() {
  local answers job
  answers=$(mktemp "${TMPDIR:-/tmp}/fleet-answers.XXXXXX" 2>/dev/null) || { request; meanwhile; return; }
  # shellcheck disable=SC2094 # it is read once the job has ended
  {
    (rm -f "$answers"; unsent=''; meanwhile; flush) >&7 2>/dev/null &
    job=$!
    request
    clean_up_now # so that no lock is held during the wait
    wait "$job"
    flush
    cat <&8
  } 7>"$answers" 8<"$answers"
}

# in_bash FUNCTION ARGUMENT...: call a function of the .bash files, whose code is in $bash_FUNCTION.
# Without --norc, a bash that finds itself under sshd reads ~/.bashrc.
in_bash() {
  local functions
  eval "functions=\$bash_$1"
  flush
  bash --norc -c "$functions"'
    marker=$1 unsent=; shift; "$@"; set -- $?; flush; exit "$1"' fleet "$marker" "$@"
}

# find_program NAME [SEARCH_PATH] sets $found.
find_program() {
  local rest="${2-$PATH}:"
  while [ -n "$rest" ]; do
    found=${rest%%:*}/$1
    rest=${rest#*:}
    [ -f "$found" ] && [ -x "$found" ] && return
  done
  found=
  return 1
}

# expand_home PATH sets $expanded.
expand_home() {
  case $1 in
    \~ | \~/*) expanded=$HOME${1#?} ;;
    *) expanded=$1 ;;
  esac
}
