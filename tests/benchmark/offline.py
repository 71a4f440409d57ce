"""The inventory's growth, and the status line beside its peers."""

import json
import os
import subprocess
from functools import partial

from tests.benchmark.timing import CURRENT_JQ, medians, seconds, table
from tests.support.command import FLEET, run_fleet
from tests.support.needs import PAYLOADS, TOOLS
from tests.support.results import write

LINES = TOOLS / "lines/node_modules"
ONE_JQ = "bash and one `jq`"


def inventory(folder):
    measures = {}
    for count in 1000, 10_000:
        tables = (f'[hosts.web-{number}]\naddress = "host{number}.example.com"\n' for number in range(count))
        path = write(folder / f"{count}.toml", '[defaults]\ncolor = "distinct"\n' + "".join(tables))
        measures[count] = partial(seconds, [FLEET, "hosts", "-i", path])
    times = medians(measures, rounds=5)
    rows = [[f"{count:,}", f"{time:.2f} s", f"{time / times[1000]:.1f}"] for count, time in times.items()]
    table(["Host tables", "`fleet hosts`", "Times 1,000"], rows)


def line(folder):
    repository, plain = folder / "api", folder / "notes"
    plain.mkdir()
    subprocess.run(["git", "init", "-q", "-b", "main", repository], check=True)
    payload = json.loads((PAYLOADS / "2.1.358-reply.json").read_text())
    payload["transcript_path"] = str(write(folder / "transcript.jsonl", ""))
    model = payload["model"]["display_name"].split()[0]

    scripts = {ONE_JQ: "#!/usr/bin/env bash\njq -r .model.display_name\n"}
    for layout in "standard", "dashboard":
        path = write(folder / "inventory.toml", f'[hosts.web-01]\nlayout = "{layout}"')
        scripts[f"`{layout}`"] = run_fleet("render", "web-01", "-i", path).out
    programs = {
        name: write(folder / f"{index}.sh", text, 0o755) for index, (name, text) in enumerate(scripts.items())
    }
    programs["CCometixLine"] = LINES / "@cometix/ccline-linux-x64/ccline"
    programs["CCometixLine"].chmod(0o755)
    programs["ccstatusline"] = LINES / ".bin/ccstatusline"

    cases = {
        "jq 1.8": (CURRENT_JQ, repository),
        "jq 1.8, outside git": (CURRENT_JQ, plain),
        "jq 1.6": (TOOLS / "jq-1.6/bin/jq", repository),
    }
    columns = []
    for jq, directory in cases.values():
        payload["cwd"] = payload["workspace"]["current_dir"] = payload["workspace"]["project_dir"] = str(
            directory
        )
        environment = os.environ | {"PATH": f"{jq.parent}:{os.environ['PATH']}", "COLUMNS": "120"}
        options = {"input": json.dumps(payload).encode() + b"\n", "env": environment, "cwd": directory}
        for program in programs.values():
            assert model in subprocess.run([program], capture_output=True, **options).stdout.decode(), program
        times = medians({name: partial(seconds, [path], **options) for name, path in programs.items()}, 50)
        columns.append([f"{time * 1000:.1f} ms ({time / times[ONE_JQ]:.2f})" for time in times.values()])
    table(["One line (times one `jq`)", *cases], zip(programs, *columns, strict=True))
