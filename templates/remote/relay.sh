#!/bin/sh
# The status line command of a client that fleet boots: it runs the deployed command in the real home
# and config directory, and keeps what went in and what came out. It adds a last row, which fleet waits to
# see on the screen.
cd "$FLEET_LIVE" || exit
IFS= read -r payload
printf '%s\n' "$payload" >"payload.$$" && mv -f "payload.$$" payload
line=$(
  cd work && printf '%s\n' "$payload" |
    env HOME="$FLEET_HOME" "$FLEET_CONFIG" FLEET_STATE="$FLEET_LIVE/state" /bin/sh -c "$FLEET_COMMAND"
)
code=$?
printf '%s\n' "$line" >"line.$$" && mv -f "line.$$" line
printf '%s\n' "$line" fleet-end-of-line
exit "$code"
