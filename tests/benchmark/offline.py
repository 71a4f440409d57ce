"""The inventory's growth, and the status line beside its peers."""

import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from fleet.rendering.samples import full_payload
from fleet.rendering.script import with_hostname
from tests.benchmark.timing import CURRENT_JQ, NOW, medians, seconds, table
from tests.script.harness import HOSTNAME, git
from tests.support.command import run_fleet
from tests.support.needs import PAYLOADS, TOOLS
from tests.support.results import STATE_DIR, write

CCOMETIX = TOOLS / "lines/node_modules/@cometix/ccline-linux-x64/ccline"
CCSTATUSLINE = TOOLS / "ccstatusline/node_modules/.bin/ccstatusline"
ONE_JQ = "bash and one `jq`"


def inventory(bench):
    def measure(count, *command):
        tables = (f'[hosts.web-{number}]\naddress = "host{number}.example.com"\n' for number in range(count))
        text = '[defaults]\ncolor = "distinct"\n' + "".join(tables)
        path = bench.folder / "inventory.toml"
        return lambda program: seconds([program, *command, "-i", write(path, text)])

    add = "add", "new.example.com", "--ssh-config", write(bench.folder / "ssh_config", "")
    rows = {f"`fleet hosts`, {count:,} hosts": measure(count, "hosts") for count in (1000, 10_000)}
    rows |= {f"`fleet add`, {count:,} hosts": measure(count, *add) for count in (3, 1000)}
    sets = {
        f"`fleet set`, {count:,} hosts": measure(count, "set", "web-1", "badge=DB") for count in (3, 1000)
    }
    bench.compare("One table for each host", rows | sets, 3, new=sets)


def line(bench):
    folder = bench.folder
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
    wrapping = {}
    for name, key in bench.chosen(keys).items():
        path = write(folder / "inventory.toml", f"[hosts.web-01]\n{key}")
        for version, program in bench.programs.items():
            row = name if version == NOW else f"{name} ({version})"
            scripts[row] = run_fleet("render", "web-01", "-i", path, program=program).out
            wrapping |= {row: wrapped[name]} if name in wrapped else {}
    programs = {
        name: write(folder / f"{index}.sh", with_hostname(text, HOSTNAME), 0o755)  # as a deploy leaves it
        for index, (name, text) in enumerate(scripts.items())
    }
    CCOMETIX.chmod(0o755)
    programs |= bench.chosen({"CCometixLine": CCOMETIX, "ccstatusline": CCSTATUSLINE})
    commands = {name: [path] for name, path in programs.items()}
    for name, command in wrapping.items():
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
        assert not any(str(directory) in shown[name] for name in wrapping), shown
        measures = {name: partial(seconds, each, **options) for name, each in commands.items()}
        slow = {name: measures.pop(name) for name in commands if "ccstatusline" in name}
        times = medians(measures, 50) | medians(slow, 5)
        columns.append(
            [f"{times[name] * 1000:.1f} ms ({times[name] / times[ONE_JQ]:.2f})" for name in commands]
        )
    table(["One line (times one `jq`)", *cases], zip(programs, *columns, strict=True))


def preview(bench):
    path = write(bench.folder / "inventory.toml", '[hosts."web-[0001:1000]"]')
    environment = os.environ | {"PATH": f"{CURRENT_JQ.parent}:{os.environ['PATH']}"}
    rows = []
    for version, program in bench.chosen(bench.programs).items():
        run_fleet("preview", "web-0001", "-i", path, program=program)  # warms the caches
        start, before, command = time.perf_counter(), os.times(), [program, "preview", "-i", path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
            times = [time.perf_counter() - start for line in process.stdout if b"Opus" in line]
        assert len(times) == 1000
        cores = (sum(os.times()[2:4]) - sum(before[2:4])) / times[-1]
        rows.append([version, f"{times[0]:.1f} s", f"{times[-1]:.1f} s", f"{cores:.1f}"])
    table(["`fleet preview` of 1,000 hosts", "First line", "Last line", "Cores in use"], rows)


def busy(bench):
    """As in a busy session: each run is killed after 300 ms, and the next one starts."""
    folder, repository = bench.folder, bench.folder / "large"
    for number in range(50_000):
        write(repository / f"{number // 100}/{number}", str(number))
    for arguments in ["init"], ["add", "."], ["commit", "-m", "All"]:
        git(repository, "-c", "gc.auto=0", *arguments)
    write(repository / "0/0", "edited")
    os.sync()  # or the disk is still busy with these files, and holds up every session at once
    inventory = write(folder / "inventory.toml", '[hosts.web-01]\nlayout = "ops"')
    environment = os.environ | {"PATH": f"{CURRENT_JQ.parent}:{os.environ['PATH']}"}

    def session(script, number):
        payload = json.dumps(full_payload(str(repository)) | {"session_id": f"{script.stem}-{number}"}) + "\n"
        lines = []
        for _ in range(24):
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

    rows = []
    for version, program in bench.chosen(bench.programs).items():
        text = run_fleet("render", "web-01", "-i", inventory, program=program).out
        script = write(folder / f"{version}.sh", text, 0o755)
        shutil.rmtree(folder / STATE_DIR, ignore_errors=True)  # the other release's cache
        with ThreadPoolExecutor(8) as pool:
            lines = [line for each in pool.map(partial(session, script), range(8)) for line in each]
        counts = len(lines), sum(not line for line in lines), sum("!1" in line for line in lines)
        rows.append([version, *map(str, counts)])
    table(["`ops`, 8 sessions, 50,000 files", "Runs after each first", "Blank", "With `git_status`"], rows)
