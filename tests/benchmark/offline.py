"""The inventory's growth, and the status line beside its peers."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from fleet.rendering.samples import full_payload
from fleet.rendering.script import with_hostname
from tests.benchmark.timing import CURRENT_JQ, medians, seconds, table
from tests.script.harness import HOSTNAME, git
from tests.support.command import FLEET, run_fleet
from tests.support.installing import install_release
from tests.support.needs import PAYLOADS, TOOLS
from tests.support.results import write

LINES = TOOLS / "lines/node_modules"
CCSTATUSLINE = TOOLS / "ccstatusline/node_modules/.bin/ccstatusline"
ONE_JQ = "bash and one `jq`"


def inventory(folder):
    measures = {}
    for count in 1000, 10_000:
        tables = (f'[hosts.web-{number}]\naddress = "host{number}.example.com"\n' for number in range(count))
        path = write(folder / f"{count}.toml", '[defaults]\ncolor = "distinct"\n' + "".join(tables))
        measures[count] = partial(seconds, [FLEET, "hosts", "-i", path])
    times = medians(measures, rounds=5)
    rows = [[f"{count:,}", f"{taken:.2f} s", f"{taken / times[1000]:.1f}"] for count, taken in times.items()]
    table(["Host tables", "`fleet hosts`", "Times 1,000"], rows)


def line(folder):
    repository, plain = folder / "api", folder / "notes"
    home = folder / "home"
    plain.mkdir()
    home.mkdir()
    subprocess.run(["git", "init", "-q", "-b", "main", repository], check=True)
    payload = json.loads((PAYLOADS / "2.1.358-reply.json").read_text())
    payload["transcript_path"] = str(write(folder / "transcript.jsonl", ""))
    model = payload["model"]["display_name"].split()[0]

    scripts = {ONE_JQ: "#!/usr/bin/env bash\njq -r .model.display_name\n"}
    wrapped = {"that one-`jq` script, wrapped": folder / "0.sh", "ccstatusline, wrapped": CCSTATUSLINE}
    keys = {"`standard`": "", "`dashboard`": 'layout = "dashboard"'}
    keys |= {name: f'wrap.command = "{command}"' for name, command in wrapped.items()}
    for name, key in keys.items():
        path = write(folder / "inventory.toml", f"[hosts.web-01]\n{key}")
        scripts[name] = run_fleet("render", "web-01", "-i", path).out
    released = install_release("0.2.0", folder) / "fleet"
    path.write_text("[hosts.web-01]")
    scripts["`standard` of fleet 0.2.0"] = run_fleet("render", "web-01", "-i", path, program=released).out
    programs = {
        name: write(folder / f"{index}.sh", with_hostname(text, HOSTNAME), 0o755)  # as a deploy leaves it
        for index, (name, text) in enumerate(scripts.items())
    }
    programs["CCometixLine"] = LINES / "@cometix/ccline-linux-x64/ccline"
    programs["CCometixLine"].chmod(0o755)
    programs["ccstatusline"] = CCSTATUSLINE
    commands = {name: [path] for name, path in programs.items()}
    for name, command in wrapped.items():
        commands[name] += ["--wrap", command]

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
        environment["HOME"] = str(home)
        options = {"input": json.dumps(payload).encode() + b"\n", "env": environment, "cwd": directory}
        shown = {
            name: subprocess.run(command, capture_output=True, **options).stdout.decode()
            for name, command in commands.items()
        }
        assert all(model in text for text in shown.values()), shown
        # A wrapped line that fails gives way to the layout, which shows the directory.
        assert not any(str(directory) in shown[name] for name in wrapped), shown
        times = medians({name: partial(seconds, each, **options) for name, each in commands.items()}, 50)
        columns.append([f"{taken * 1000:.1f} ms ({taken / times[ONE_JQ]:.2f})" for taken in times.values()])
    table(["One line (times one `jq`)", *cases], zip(programs, *columns, strict=True))


def preview(folder):
    path = write(folder / "inventory.toml", '[hosts."web-[0001:1000]"]')
    environment = os.environ | {"PATH": f"{CURRENT_JQ.parent}:{os.environ['PATH']}"}
    run_fleet("preview", "web-0001", "-i", path)  # warms the caches
    start, before = time.perf_counter(), os.times()
    with subprocess.Popen([FLEET, "preview", "-i", path], stdout=subprocess.PIPE, env=environment) as process:
        times = [time.perf_counter() - start for line in process.stdout if b"Opus" in line]
    assert len(times) == 1000
    cores = (sum(os.times()[2:4]) - sum(before[2:4])) / times[-1]
    row = ["1,000 hosts", f"{times[0]:.1f} s", f"{times[-1]:.1f} s", f"{cores:.1f}"]
    table(["`fleet preview`", "First line", "Last line", "Cores in use"], [row])


def busy(folder):
    """As in a busy session: each run is killed after 300 ms, and the next one starts."""
    repository = folder / "large"
    for number in range(50_000):
        write(repository / f"{number // 100}/{number}", str(number))
    for arguments in ["init"], ["add", "."], ["commit", "-m", "All"]:
        git(repository, "-c", "gc.auto=0", *arguments)
    write(repository / "0/0", "edited")
    os.sync()  # or the disk is still busy with these files, and holds up every session at once
    inventory = write(folder / "inventory.toml", '[hosts.web-01]\nlayout = "ops"')
    script = write(folder / "ops.sh", run_fleet("render", "web-01", "-i", inventory).out, 0o755)
    environment = os.environ | {"PATH": f"{CURRENT_JQ.parent}:{os.environ['PATH']}"}

    def session(number):
        payload = json.dumps(full_payload(str(repository)) | {"session_id": f"session-{number}"}) + "\n"
        lines = []
        for _ in range(48):
            start = time.perf_counter()
            run = subprocess.run(
                ["timeout", "-s", "KILL", "0.3", script],
                input=payload,
                env=environment,
                capture_output=True,
                text=True,
            )
            lines.append(run.stdout if run.returncode == 0 else "")
            time.sleep(max(0, start + 0.3 - time.perf_counter()))
        return lines[1:]

    with ThreadPoolExecutor(8) as pool:
        lines = [line for each in pool.map(session, range(8)) for line in each]
    counts = len(lines), sum(not line for line in lines), sum("!1" in line for line in lines)
    table(
        ["`ops`, 8 sessions, 50,000 files", "Runs", "Blank", "With `git_status`"],
        [["after each session's first run", *map(str, counts)]],
    )
