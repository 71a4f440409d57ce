"""Run fleet's `main` in a process that is forked from one which has its imports done.

Those take most of a short command's time, and the tests run thousands. `run_fleet` starts the real program.
"""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

from tests.support.command import Run

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "fleet.api",
        "fleet.cli.connecting",
        "fleet.cli.main",
        "fleet.host.operations.inspecting",
        "fleet.rendering.environment",
        "fleet.report.outcomes",
        "fleet.ssh.fabric.login",
        "fleet.ssh.fabric.transport",
    ]
)


def run_forked(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        out, err = Path(folder, "out"), Path(folder, "err")
        process = _FORKS.Process(target=_become_fleet, args=(arguments, dict(os.environ), out, err))
        process.start()
        process.join()
        return Run(process.exitcode, out.read_text(encoding="utf-8"), err.read_text(encoding="utf-8"))


def _become_fleet(arguments, environment, out, err):
    from fleet.cli.main import main

    os.setsid()  # no controlling terminal, so nothing can prompt
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(environment["HOME"])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream, path in (1, out), (2, err):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream)
    sys.argv = ["fleet", *arguments]
    main()
