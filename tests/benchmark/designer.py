"""The designer, from an edit to its new preview."""

import os
import statistics
from itertools import product

from tests.benchmark.timing import CURRENT_JQ, table
from tests.designer.driving import DESKTOP, Designer, chromium, serving
from tests.support.results import write

EDITS = 12
PAUSE_MILLISECONDS = 600  # as between a person's edits; the other hosts' lines are drawn meanwhile

# From the click until the browser has painted a frame with the new line.
TIMED_CLICK = """button => new Promise(resolve => {
  const start = performance.now();
  const changes = new MutationObserver(() => {
    changes.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  changes.observe(document.querySelector("#preview .screen"), { childList: true });
  button.click();
})"""


def designer(bench):
    folder, environment = bench.folder, os.environ | {"PATH": f"{CURRENT_JQ.parent}:{os.environ['PATH']}"}
    counts = bench.chosen({"3 hosts": 3, "1,000 hosts": 1000})
    rows = []
    with chromium() as browser:
        for (name, count), (version, program) in product(counts.items(), bench.programs.items()):
            write(folder / "inventory.toml", "".join(f"[hosts.web-{number}]\n" for number in range(count)))
            with (
                serving(folder, program=program, env=environment) as server,
                browser.new_context(**DESKTOP) as context,
            ):
                times = _edit(Designer(context.new_page(), server.address))
            rows.append([name, version, f"{statistics.median(times):.0f} ms", f"{max(times):.0f} ms"])
    table(["From an edit to its preview", "Release", "Median", "Slowest"], rows)


def _edit(designer):
    times = []
    for number in range(EDITS):
        layout, rows = [("dashboard", 3), ("ops", 2), ("standard", 1)][number % 3]
        designer.page.wait_for_timeout(PAUSE_MILLISECONDS)
        times.append(designer.button(layout).evaluate(TIMED_CLICK))
        assert len(designer.shown()) == rows
    return times
