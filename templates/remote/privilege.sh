# shellcheck shell=dash
# Acting as another account.

# find_way_to ACCOUNT sets $way to self, sudo, doas or su; else it says why there is none, and fails.
find_way_to() {
  local complaint='' options
  way=self
  [ "$(id -un)" = "$1" ] && return
  for way in sudo doas; do
    find_program "$way" || continue
    # -k: a password that sudo remembers for this process would not count for the next.
    if [ "$way" = sudo ]; then options='-k -n'; else options=-n; fi
    # shellcheck disable=SC2086 # a list
    complaint=${complaint:+$complaint; }$(LC_ALL=C "$way" $options -u "$1" true 2>&1 </dev/null) && return
    say refused_by "$way"
  done
  way=su
  [ "$(id -u)" = 0 ] && find_program su && return
  id -u "$1" >/dev/null 2>&1 || say no_account ''
  say refusal "$complaint"
  return 1
}

# become ACCOUNT REMOTE_COMMAND [PROMPT]: hand the channel to a shell of that account until it exits.
# With PROMPT, sudo asks for its password on the channel.
become() {
  if [ -n "${3-}" ]; then
    say_output complaint sudo -S -p "$3" -H -u "$1" sh -c "$2" 2>&1
  elif find_way_to "$1"; then
    say_output complaint :
    case $way in
      self) sh -c "$2" ;;
      sudo) sudo -n -H -u "$1" sh -c "$2" ;;
      doas) doas -n -u "$1" sh -c "$2" ;;
      su) su -l "$1" -c "$2" 2>&1 ;;
    esac
  fi
}

# install_programs INSTALLER PACKAGES [SUDO_PASSWORD]. INSTALLER is the text of packages.sh.
install_programs() {
  local installer="$1" packages="$2" password="${3-}" manager output
  name_package_manager
  [ -n "$manager" ] || return 0
  # shellcheck disable=SC2086 # PACKAGES is a list
  set -- sh -c "$installer" fleet "$found" $packages
  if [ -n "$password" ]; then
    set -- sudo -S -p '' "$@"
  elif [ "$manager" != brew ] && [ "$(id -u)" != 0 ]; then
    find_way_to root || return 0
    set -- "$way" -n "$@"
  fi
  # Held in a variable, so that a lost connection cannot break the package manager's pipe.
  # sudo finds one line on its stdin, so a wrong password costs one attempt.
  output=$(printf '%s\n' "$password" | LC_ALL=C "$@" 2>&1)
  say output "$output"
}

# Sets $manager, and $found to its path.
name_package_manager() {
  for manager in apt-get dnf yum apk pacman zypper brew pkg; do
    if find_program "$manager" "$PATH:$system_root/usr/sbin:$system_root/sbin"; then
      say manager "$manager"
      return
    fi
  done
  manager=
}
