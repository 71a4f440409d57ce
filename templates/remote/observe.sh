# shellcheck shell=dash
# Facts about the machine and its files. Nothing here writes.

# observe_machine shared|'' clock|''
observe_machine() {
  local program name
  shared_home=$1
  say home "$HOME"
  say system_root "$system_root"
  read_hostname
  name=${FLEET_HOSTNAME:-$short_hostname}
  say hostname "${name%%.*}"
  [ -z "$2" ] || say_output now date +%s 2>/dev/null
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

# look_again PATH, on a shared home. The kernel remembers for a while that a file was missing, though another
# machine may have made it. NFS asks anew once the directory is opened, and FUSE for a name that is to be made.
# No directory can be linked, so this makes nothing.
look_again() {
  [ -n "$shared_home" ] && [ -n "$1" ] && [ ! -e "$1" ] || return 0
  look_again "${1%/*}"
  { true <"${1%/*}/"; link / "$1"; } 2>/dev/null
  return 0
}

# locate PATH sets $located: the same entry, with no link in its directory part.
# It fails if that part cannot be entered, since an absent file could not be told from a hidden one.
locate() {
  local directory="${1%/*}" rest="${1##*/}"
  look_again "$1"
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
  [ -L "${expanded%/*}" ] && say in_linked_folder
  if [ -f "$located" ] && [ ! -L "$located" ]; then
    send_file "$located" "$3"
  elif [ -L "$located" ] && [ ! -d "$located" ]; then
    say link "$(readlink "$located")"
    [ -f "$located" ] && say_marks_of "$located"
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
    say_marks_of "$file"
  else
    say_output content cat "$file" 2>/dev/null || say unreadable
  fi
}

# Of a file that is not sent: the lines by which fleet knows its own script, and a plugin exported with it.
say_marks_of() {
  say_output marks grep -e '^deployed_hostname=' -e '^# Written by fleet export: ' -e '^# Its ' \
    "$1" 2>/dev/null
}

# observe_config_directory DIRECTORY VARIABLE FOLDER SIZE_LIMIT PLUGIN_FOLDER PATTERNS NAME...
# Each NAME in it, and each other file that one of the PATTERNS finds. With no DIRECTORY, it is the agent's own.
observe_config_directory() {
  local moved_to config limit="$4" patterns="$6" pattern name how
  eval "moved_to=\${$2-}"
  [ -n "$moved_to" ] && say moved
  expand_home "${1:-${moved_to:-$HOME/$3}}"
  case $expanded in
    /*) config=${expanded%/} ;;
    *) say relative "$expanded"; return 0 ;;
  esac
  holds_files "$config/$5" && say plugin_folder
  shift 6
  set -f
  for pattern in $patterns; do
    set +f
    for name in "$config"/$pattern; do
      [ -e "$name" ] || [ -L "$name" ] || continue
      case " $* " in *" ${name#"$config"/} "*) ;; *) set -- "$@" "${name#"$config"/}" ;; esac
    done
  done
  for name; do
    say name "$name"
    if [ "$name" = settings.json ]; then how=follow_links; else how=locate; fi
    observe_file "$how" "$config/$name" "$limit"
    [ "$how" = follow_links ] && [ ! -L "$expanded" ] || say_repository_of "$located"
  done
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
