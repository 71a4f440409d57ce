import statistics
import subprocess
import time

from tests.support.needs import TOOLS

CURRENT_JQ = TOOLS / "jq-1.8/bin/jq"


def seconds(command, **options):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, **{"input": b""} | options)
    elapsed = time.perf_counter() - start
    assert done.returncode == 0, (done.stdout + done.stderr).decode()[-3000:]
    return elapsed


def medians(measures, rounds):
    """They take turns, so that a busy spell hits all alike. A first round warms caches and is not counted."""
    results = [{name: measure() for name, measure in measures.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(each[name] for each in results[1:]) for name in measures}


def table(heading, rows):
    for row in heading, ["---"] * len(heading), *rows:
        print(f"| {' | '.join(row)} |", flush=True)
