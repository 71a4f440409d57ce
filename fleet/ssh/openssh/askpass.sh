#!/bin/sh
# ssh runs this with a question for the user. A notice needs no answer.
[ "${SSH_ASKPASS_PROMPT-}" = none ] || exec "$FLEET_ASKPASS_PYTHON" -I -S "${0%/*}/askpass_client.py" "$1"
