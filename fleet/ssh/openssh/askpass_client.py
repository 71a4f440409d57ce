"""Run by askpass.sh: carry one question from ssh to fleet, and print the answer."""

import os
import socket
import sys

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as fleet:
        fleet.connect(os.environ["FLEET_ASKPASS_SOCKET"])
        fleet.sendall(os.fsencode(f"{os.environ['FLEET_ASKPASS_LOGIN']}\n{sys.argv[1]}"))
        fleet.shutdown(socket.SHUT_WR)
        answer = fleet.makefile("rb").read()
    sys.stdout.buffer.write(answer)
    sys.exit(0 if answer else 1)
