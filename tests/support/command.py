"""Run the installed `fleet` command as a user would."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FLEET = Path(sys.executable).with_name("fleet")


@dataclass
class Run:
    code: int
    out: str
    err: str

    def __post_init__(self):
        assert "Traceback" not in self.err, self.err

    @property
    def json(self):
        return json.loads(self.out)


def run_fleet(*arguments, cwd=None, env=None, program=FLEET):
    done = subprocess.run(
        [program, *map(str, arguments)],
        cwd=cwd or os.environ["HOME"],
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        start_new_session=True,  # no controlling terminal, so nothing can prompt
    )
    return Run(done.returncode, done.stdout, done.stderr)
