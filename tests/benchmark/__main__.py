"""Print the tables of docs/performance.md."""

import os
import resource
import sys
import tempfile
from pathlib import Path

from tests.benchmark import approvals, designer, hosts, offline

PARTS = {
    "few": hosts.few,
    "rollout": hosts.rollout,
    "scale": hosts.scale,
    "memory": hosts.memory,
    "inventory": offline.inventory,
    "line": offline.line,
    "busy": offline.busy,
    "preview": offline.preview,
    "approvals": approvals.approvals,
    "designer": designer.designer,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"no such part: {', '.join(unknown)}; choose from {', '.join(PARTS)}")
_, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory(prefix="fleet-benchmark-") as folder:
        # Nothing that is measured may find the real home. An installed package has its bytecode.
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=folder, LANG="C.UTF-8", PYTHONPYCACHEPREFIX=f"{folder}/bytecode")
        print(f"\n{name}\n", flush=True)
        PARTS[name](Path(folder))
