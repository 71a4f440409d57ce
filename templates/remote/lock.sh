# shellcheck shell=dash
# One transaction at a time. Each contender writes lock.HOSTNAME.PID and goes ahead only if it then sees no
# other live one, so two never race to break the same stale lock.

# process_birth PID sets $birth, which tells that process from a later one with its number.
process_birth() {
  local stat
  birth=
  if [ -r /proc/self/stat ]; then
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return
    # shellcheck disable=SC2086 # the fields after the program's name: state first, start time 20th
    set -- ${stat##*) }
    [ "$1" != Z ] && birth=${20}
  else
    birth=$(LC_ALL=C TZ=UTC ps -o lstart= -p "$1")
  fi
  [ -n "$birth" ]
}

# Sets $holder to another live lock, and clears away dead ones.
find_lock_holder() {
  local lock check
  holder=
  for lock in "$state_dir"/lock.*; do
    [ "$lock" != "$own_lock" ] || continue
    case ${lock%.*} in "${own_lock%.*}") check=is_held_here ;; *) check=is_held_elsewhere ;; esac
    if "$check" "$lock"; then holder=${lock##*/lock.}; else clear_dead_lock "$lock"; fi
  done
  [ -n "$holder" ]
}

is_held_here() {
  local written=
  { IFS= read -r written <"$1"; } 2>/dev/null
  # An empty one is being written just now.
  process_birth "${1##*.}" && [ "${written:-$birth}" = "$birth" ]
}

# On a shared home, another machine's processes cannot be seen and its clock may differ. But a live lock
# grows, so one is dead once it has been watched for 15 seconds without a change, or is plainly old.
is_held_elsewhere() {
  local entry now first_seen
  entry="|$1 $({ wc -c <"$1"; } 2>/dev/null)=" || return
  now=$(date +%s)
  case $watched_locks in *"$entry"*) ;; *) watched_locks=$watched_locks$entry$now ;; esac
  first_seen=${watched_locks#*"$entry"}
  [ $((now - ${first_seen%%|*})) -lt 15 ] && [ -z "$(find "$1" -mmin +60 2>/dev/null)" ]
}

# Its further lines are the files that its holder staged, and the folders that it meant to prune.
clear_dead_lock() {
  local line lock="$1"
  set --
  while IFS= read -r line || [ -n "$line" ]; do
    case $line in
      /*.fleet-new) rm -f "$line" ;;
      /*/.) set -- "${line%/.}" "$@" ;;
    esac
  done 2>/dev/null <"$lock"
  [ $# = 0 ] || rmdir "$@" 2>/dev/null
  rm -f "$lock"
}

# take_lock ATTEMPTS sets $own_lock.
take_lock() {
  local attempts="$1" random
  read_hostname
  own_lock=$state_dir/lock.${short_hostname##*/}.$$ watched_locks=
  while :; do
    [ -d "$state_dir" ] || attempt "$state_dir" mkdir -p "$state_dir" || return
    process_birth $$
    write_file "$own_lock" "$birth" || return
    find_lock_holder || return 0
    rm -f "$own_lock"
    if [ $((attempts -= 1)) -le 0 ]; then
      say locked_by "$holder"
      return 1
    fi
    # Unequal waits keep two contenders from stepping back together for ever. Their numbers may be equal.
    random=$(od -An -N1 -tu1 /dev/urandom 2>/dev/null)
    sleep "0.1$(((${random:-0} + $$ * attempts) % 97))" 2>/dev/null || sleep $((1 + ($$ / attempts) % 2))
  done
}

# Shows other machines that the lock is alive, even while this shell waits for a slow disk.
keep_lock_growing() {
  while sleep 3 && kill -0 $$ && [ -e "$own_lock" ]; do echo >>"$own_lock"; done </dev/null >/dev/null 2>&1 &
  heartbeat=$!
}

# A holder that stood still for too long has lost the lock, and its staged files may be another's by now.
require_lock() {
  [ -e "$own_lock" ] && return
  say changed "$state_dir/state.json"
  return 1
}
