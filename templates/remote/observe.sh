# shellcheck shell=dash
# Facts about the machine and its files. Nothing here writes.

observe_machine() {
  local program
  say home "$HOME"
  say system_root "$system_root"
  read_hostname
  say hostname "$short_hostname"
  set -- "$state_dir"/lock.*
  [ -e "$1" ] && say lock
  for program in bash jq; do
    if find_program "$program" "$ssh_path"; then
      say "$program" "$found"
    elif find_program "$program"; then
      say "$program" "$found"
      say off_path "$program"
    fi
  done
}

read_hostname() {
  { read -r short_hostname </proc/sys/kernel/hostname; } 2>/dev/null || short_hostname=$(uname -n)
  short_hostname=${short_hostname%%.*}
}

# locate PATH sets $located: the same entry, with no link in its directory part.
# It fails if that part cannot be entered, since an absent file could not be told from a hidden one.
locate() {
  local directory="${1%/*}" rest="${1##*/}"
  until [ -e "${directory:-/}" ] || [ -L "$directory" ]; do
    rest=${directory##*/}/$rest
    directory=${directory%/*}
  done
  located=$directory
  cd -P "${directory:-/}" 2>/dev/null || return
  located=${PWD%/}/$rest
  go_home
}

# follow_links PATH sets $located to the end of a chain of links, and fails as locate does.
follow_links() {
  local hops=0 target
  locate "$1" || return
  while [ -L "$located" ] && [ $((hops += 1)) -le 40 ]; do
    target=$(readlink "$located")
    case $target in
      /*) locate "$target" ;;
      *) locate "${located%/*}/$target" ;;
    esac || return
  done
}

# observe_file locate|follow_links PATH SIZE_LIMIT
observe_file() {
  expand_home "$2"
  say path "$expanded"
  if ! "$1" "$expanded"; then
    say closed "$located"
    return 0
  fi
  say real "$located"
  [ -x "$located" ] && say executable
  [ -L "$expanded" ] && say linked
  if [ -f "$located" ] && [ ! -L "$located" ]; then
    send_file "$located" "$3"
  elif [ -L "$located" ] && [ ! -d "$located" ]; then
    say link "$(readlink "$located")"
    [ -f "$located" ] && grep -q '^# Written by fleet export: ' "$located" 2>/dev/null && say link_to_export
  elif [ -e "$located" ]; then
    say special
  fi
  return 0
}

send_file() {
  local file="$1" limit="$2"
  set -f
  # shellcheck disable=SC2046 # the columns of ls: mode, links, owner, group, size
  set -- $(ls -ldn "$file")
  set +f
  say mode "$1"
  say links "$2"
  [ -O "$file" ] || [ "$(id -u)" = 0 ] || say foreign_owner "$3"
  [ -w "$file" ] && [ -w "${file%/*}/" ] || say read_only
  if [ "${5:-0}" -gt "$limit" ]; then
    say too_large
  else
    say_output content cat "$file" 2>/dev/null || say unreadable
  fi
}

# observe_config_file HOW DIRECTORY VARIABLE FOLDER NAME SIZE_LIMIT
# With no DIRECTORY, it is the one that the agent would choose.
observe_config_file() {
  local moved_to
  eval "moved_to=\${$3-}"
  [ -n "$moved_to" ] && say moved
  expand_home "${2:-${moved_to:-$HOME/$4}}"
  case $expanded in
    /*) observe_file "$1" "${expanded%/}/$5" "$6" ;;
    *) say relative "$expanded"; return 0 ;;
  esac
  [ "$1" = follow_links ] && [ ! -L "$expanded" ] || say_repository_of "$located"
}

# say_repository_of REAL_PATH, if it lies in a git repository that does not ignore it.
say_repository_of() {
  local root
  find_git_root "${1%/*}"
  [ -z "$root" ] || git -C "$root" -c core.fsmonitor= check-ignore -q "$1" 2>/dev/null || say repository "$root"
}

# find_git_root DIRECTORY sets $root to the top of its git checkout, or to nothing.
find_git_root() {
  root=$1
  while [ -n "$root" ] && [ ! -e "$root/.git" ]; do root=${root%/*}; done
}
