# shellcheck shell=dash
# The reply format, shared by sh and bash: a line with the marker and a name, then any bytes.
# fleet sends the files of this folder down the channel, so nothing here is ever stored on a host.

say() {
  printf '\n%s %s\n%s' "$marker" "$1" "${2-}"
}

# Fractions of a second are not POSIX.
nap() {
  sleep 0.1 2>/dev/null || sleep 1
}
