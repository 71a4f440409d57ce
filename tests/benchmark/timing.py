"""Time this checkout beside the last release, and print the tables."""

import statistics
import subprocess
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.support.needs import TOOLS

CURRENT_JQ = TOOLS / "jq-1.8/bin/jq"
NOW, RELEASE = "now", "0.3.0"


@dataclass(frozen=True)
class Bench:
    """What each part of the benchmark is given."""

    folder: Path
    programs: dict[str, Path]  # the `fleet` of NOW and of RELEASE
    word: str = ""  # only rows that contain it are measured

    def chosen(self, rows):
        return {name: row for name, row in rows.items() if self.word in name}

    def compare(self, title, rows, rounds, others=None, new=()):
        """Each row's measure takes a `fleet` program, and the release lacks the rows in `new`.

        `others` are measures of other tools. The first is the floor, to which all the ratios are.
        """
        rows, others = self.chosen(rows), others or {}
        floor = next(iter(others), None)
        others = {name: each for name, each in others.items() if name == floor or self.word in name}
        if not rows and len(others) < 2:
            return
        measures = {(name, NOW): measure for name, measure in others.items()} | {
            (name, version): partial(measure, program)
            for version, program in self.programs.items()
            for name, measure in rows.items()
            if version == NOW or name not in new
        }
        times = medians(measures, rounds)

        def cells(name):
            for taken in (times.get((name, version)) for version in self.programs):
                yield duration(taken) if taken else ""
                if floor:
                    yield f"{taken / times[floor, NOW]:.2f}" if taken else ""
            yield f"{times[name, NOW] / times[name, RELEASE]:.2f}" if (name, RELEASE) in times else ""

        ratio = ["Times the floor"] if floor else []
        heading = [f"{title}, median of {rounds}", "Time", *ratio, RELEASE, *ratio, f"Times {RELEASE}"]
        table(heading, [[name, *cells(name)] for name in (*others, *rows)])


def seconds(command, **options):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, **{"input": b""} | options)
    elapsed = time.perf_counter() - start
    assert done.returncode == 0, (done.stdout + done.stderr).decode()[-3000:]
    return elapsed


def medians(measures, rounds):
    """They take turns, so that a busy spell hits all alike."""
    results = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in results) for name in measures}


def duration(taken):
    return f"{taken * 1000:.1f} ms" if taken < 0.1 else f"{taken:.2f} s"


def table(heading, rows):
    print()
    for row in heading, ["---"] * len(heading), *rows:
        print(f"| {' | '.join(row)} |", flush=True)
