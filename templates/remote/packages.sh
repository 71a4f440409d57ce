#!/bin/sh
# packages.sh PACKAGE_MANAGER PACKAGE...: install them. A program of its own, since it runs as root.
exec </dev/null
manager=$1
shift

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

case ${manager##*/} in
  apt-get)
    waits_left=120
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
    # Refreshing lists that exist would start a partial upgrade, which Arch does not support.
    [ -e /var/lib/pacman/sync/core.db ] || "$manager" -Sy
    "$manager" -S --needed --noconfirm "$@"
    ;;
  zypper) ZYPP_LOCK_TIMEOUT=240 "$manager" --non-interactive install "$@" ;;
  brew) HOMEBREW_NO_INSTALL_CLEANUP=1 "$manager" install "$@" ;;
  pkg) ASSUME_ALWAYS_YES=yes "$manager" install -y "$@" ;;
esac
