# shellcheck shell=dash
# One transaction at a time. Each contender writes lock.PID and goes ahead only if it then sees no
# other live one, so there is no stale lock to break and no race in breaking it.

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

# Sets $holder to the process of another live lock, and clears away dead ones.
find_lock_holder() {
  local lock written
  for lock in "$state_dir"/lock.*; do
    holder=${lock##*.}
    [ "$holder" = $$ ] && continue
    written=
    { IFS= read -r written <"$lock"; } 2>/dev/null
    # An empty one is being written just now.
    process_birth "$holder" && [ "${written:-$birth}" = "$birth" ] && return
    clear_dead_lock "$lock"
  done
  return 1
}

# Its further lines are the files that its holder staged.
clear_dead_lock() {
  local line
  while IFS= read -r line || [ -n "$line" ]; do
    case $line in /*.fleet-new) rm -f "$line" ;; esac
  done 2>/dev/null <"$1"
  rm -f "$1"
}

# take_lock ATTEMPTS
take_lock() {
  local attempts="$1"
  while :; do
    [ -d "$state_dir" ] || attempt "$state_dir" mkdir -p "$state_dir" || return
    process_birth $$
    write_file "$state_dir/lock.$$" "$birth" || return
    find_lock_holder || return 0
    rm -f "$state_dir/lock.$$"
    if [ $((attempts -= 1)) -le 0 ]; then
      say locked_by "$holder"
      return 1
    fi
    # Unequal waits keep two contenders from stepping back together for ever.
    sleep "0.1$((($$ * attempts) % 97))" 2>/dev/null || sleep $((1 + ($$ / attempts) % 2))
  done
}
