#!/bin/sh
# packages.sh PACKAGE_MANAGER PACKAGE...: install them. A program of its own, since it runs as root.
exec </dev/null
manager=$1
shift
waits_left=120

# Unattended upgrades can hold any of apt's locks, and DPkg::Lock::Timeout covers only dpkg's.
apt_when_free() {
  while :; do
    output=$("$manager" -q -y "$@" 2>&1) && return
    case $output in
      *"Could not get lock"*) [ $((waits_left -= 1)) -gt 0 ] && sleep 2 && continue ;;
    esac
    printf '%s\n' "$output"
    return 1
  done
}

# pacman's lock is a plain file that a crash leaves behind, so wait only while a process has it open.
wait_for_pacman() {
  # shellcheck disable=SC2010 # only the end of each link matters
  while ls -l /proc/[0-9]*/fd 2>/dev/null | grep -q '/db\.lck$' && [ $((waits_left -= 1)) -gt 0 ]; do
    sleep 2
  done
}

case ${manager##*/} in
  apt-get)
    # needrestart would otherwise restart a production server's services.
    export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
    set -- install --no-install-recommends --no-remove "$@"
    # A new server has no package lists, an old one stale lists; one dead source need not matter.
    apt_when_free "$@" >/dev/null || {
      apt_when_free update
      apt_when_free "$@"
    }
    ;;
  dnf | yum) "$manager" install -y "$@" ;;
  apk) "$manager" add --no-cache "$@" ;;
  pacman)
    wait_for_pacman
    # Refreshing lists that exist would start a partial upgrade, which Arch does not support.
    [ -n "$("$manager" -Slq 2>/dev/null)" ] || "$manager" -Sy
    "$manager" -S --needed --noconfirm "$@"
    ;;
  zypper) ZYPP_LOCK_TIMEOUT=240 "$manager" --non-interactive install "$@" ;;
  brew) HOMEBREW_NO_INSTALL_CLEANUP=1 "$manager" install "$@" ;;
  pkg) ASSUME_ALWAYS_YES=yes "$manager" install -y "$@" ;;
esac
