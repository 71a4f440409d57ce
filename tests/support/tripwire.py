"""Make something happen on a host in the middle of fleet's work."""

import shutil

WRITING_PROGRAMS = ("mkdir", "chmod", "cp", "sync", "mv", "rm")
KILL_THE_SESSION = "kill -KILL 0"


class Tripwire:
    """Stands in for programs, and runs a shell command before the Nth call of any of them."""

    def __init__(self, folder, programs=WRITING_PROGRAMS):
        self._count, self._action = folder / "count", folder / "action"
        self.disarm()
        for program in programs:
            real = shutil.which(program)
            (folder / program).write_text(
                # The doctor works in throw-away files at the same time, which would make the count vary.
                f'#!/bin/sh\ncase "$PWD $*" in */fleet-live.* | */fleet-answers.*) exec {real} "$@" ;; esac\n'
                f"read -r left <'{self._count}'; echo $((left - 1)) >'{self._count}'\n"
                f'[ "$left" = 1 ] && . \'{self._action}\'\nexec {real} "$@"\n'
            )
            (folder / program).chmod(0o755)

    def arm(self, call_number, action):
        self._count.write_text(f"{call_number}\n")
        self._action.write_text(action)

    def disarm(self):
        self._count.write_text("0\n")

    @property
    def tripped(self):
        return int(self._count.read_text() or 0) <= 0
