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
    project = folder / "api"
    subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
    payload = json.loads((PAYLOADS / "2.1.358-reply.json").read_text())
    payload |= {"cwd": str(project), "transcript_path": str(write(folder / "transcript.jsonl", ""))}
    payload["workspace"] |= {"current_dir": str(project), "project_dir": str(project)}
    model = payload["model"]["display_name"].split()[0]

    scripts = {"bash and one `jq`": "#!/usr/bin/env bash\njq -r .model.display_name\n"}
    for layout in "standard", "dashboard":
        path = write(folder / "inventory.toml", f'[hosts.web-01]\nlayout = "{layout}"')
        scripts[f"`{layout}`"] = run_fleet("render", "web-01", "-i", path).out
    programs = {
        name: write(folder / f"{index}.sh", text, 0o755) for index, (name, text) in enumerate(scripts.items())
    }
    programs["CCometixLine"] = LINES / "@cometix/ccline-linux-x64/ccline"
    programs["CCometixLine"].chmod(0o755)
    programs["ccstatusline"] = LINES / ".bin/ccstatusline"

    columns = []
    for jq in CURRENT_JQ, TOOLS / "jq-1.6/bin/jq":
        environment = os.environ | {"PATH": f"{jq.parent}:{os.environ['PATH']}", "COLUMNS": "120"}
        options = {"input": json.dumps(payload).encode() + b"\n", "env": environment, "cwd": project}
        for program in programs.values():
            assert model in subprocess.run([program], capture_output=True, **options).stdout.decode(), program
        columns.append(
            medians({name: partial(seconds, [path], **options) for name, path in programs.items()}, 50)
        )
    floor = "bash and one `jq`"
    rows = [
        [
            name,
            *(
                cell
                for times in columns
                for cell in (f"{times[name] * 1000:.1f} ms", f"{times[name] / times[floor]:.2f}")
            ),
        ]
        for name in programs
    ]
    table(["One line", "With jq 1.8", "Times one `jq`", "With jq 1.6", "Times one `jq`"], rows)
