"""Print the tables of docs/performance.md. Each argument is a PART, or PART:WORD for some of its rows."""

import compileall
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmark import approvals, designer, hosts, offline
from tests.benchmark.timing import NOW, RELEASE, Bench
from tests.support.command import FLEET
from tests.support.installing import install_release
from tests.support.needs import REPOSITORY

USUAL = {
    "one": hosts.one,
    "few": hosts.few,
    "rollout": hosts.rollout,
    "scale": hosts.scale,
    "inventory": offline.inventory,
    "line": offline.line,
    "busy": offline.busy,
    "preview": offline.preview,
    "approvals": approvals.approvals,
    "designer": designer.designer,
}
# Each of these takes minutes, so it runs only when it is named.
LONG = {"thousand": hosts.thousand, "memory": hosts.memory, "ansible": hosts.ansible}
PARTS = USUAL | LONG

chosen = [argument.partition(":")[::2] for argument in sys.argv[1:] or USUAL]
if unknown := {name for name, _ in chosen} - set(PARTS):
    sys.exit(f"no such part: {', '.join(unknown)}; choose from {', '.join(PARTS)}")
_, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
compileall.compile_dir(REPOSITORY / "fleet", quiet=1)  # an installed package has its bytecode
with tempfile.TemporaryDirectory(prefix="fleet-release-") as release:
    programs = {NOW: FLEET, RELEASE: install_release(RELEASE, Path(release)) / "fleet"}
    for name, word in chosen:
        with tempfile.TemporaryDirectory(prefix="fleet-benchmark-") as folder:
            # Nothing that is measured may find the real home.
            path, start = os.environ["PATH"], time.monotonic()
            os.environ.clear()
            os.environ.update(PATH=path, HOME=folder, LANG="C.UTF-8")
            print(f"\n## {name}", flush=True)
            PARTS[name](Bench(Path(folder), programs, word))
        print(f"\nThis part took {time.monotonic() - start:.0f} s.", flush=True)
