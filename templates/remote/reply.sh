# shellcheck shell=dash
# The reply format, shared by sh and bash: a line with the marker and a name, then any bytes.
# fleet sends the functions of this folder down the channel, so nothing here is ever stored on a host.

# say NAME [VALUE]. It is held back until the next flush, since each write costs both sides a packet.
say() {
  unsent="$unsent
$marker $1
${2-}"
}

flush() {
  printf %s "$unsent"
  unsent=
}

# say_output NAME COMMAND...: what the command prints is the value.
say_output() {
  say "$1"
  shift
  flush
  "$@"
}

# nap [SECONDS]. Fractions of a second are not POSIX.
nap() {
  sleep "${1:-0.1}" 2>/dev/null || sleep 1
}
