"""A home that exists only as a dict, so that fleet's decisions can be tested in tables. No process runs."""

import fnmatch
import json
import shlex
from dataclasses import replace
from pathlib import Path

from fleet.host.checks.check import Subject
from fleet.host.facts.observe import observe
from fleet.host.facts.sources import Managed, Source
from fleet.host.outcome import Signature
from fleet.host.planning.changes import obstacles
from fleet.host.planning.deploy import plan_deploy
from fleet.host.planning.undo import plan_remove, plan_rollback
from fleet.host.planning.wanted import wanted_contents
from fleet.host.remote.dialogue import Answer
from fleet.host.scope import Scope
from fleet.host.state.state import STATE_FILE, State
from fleet.host.visit import Job, Visit
from fleet.inventory.load import parse
from fleet.rendering.cache import Scripts
from fleet.ssh.deadline import Deadline

HOME = "/home/ops"
SCRIPT, SETTINGS = "~/.claude/statusline.sh", "~/.claude/settings.json"
SIGNATURE = Signature("deploy", "ops@laptop", "2026-01-01T00:00:00Z")


class PaperHome:
    """`files` has each path's text and mode. It answers an observation as a host would."""

    def __init__(self, folder=Path("/nowhere")):
        self.files, self.folder, self.plan = {}, folder, None
        self.inventory("")

    def inventory(self, keys, others=""):
        self.host = parse(f"[hosts.web-01]\n{keys}\n{others}", self.folder / "inventory.toml").hosts[0]

    def write(self, path, text, mode="755"):
        self.files[path] = text, mode

    def set_line(self, command, **members):
        values = self.settings | {"statusLine": {"type": "command", "command": command, **members}}
        self.write(SETTINGS, json.dumps(values), "600")

    @property
    def settings(self):
        return json.loads(self.files.get(SETTINGS, ["{}"])[0])

    @property
    def command(self):
        return self.settings.get("statusLine", {}).get("command")

    @property
    def visible(self):
        return {path: file for path, file in self.files.items() if not path.startswith("~/.local/")}

    def lose_state(self):
        self.files = self.visible

    @property
    def facts(self):
        return observe(self, self.host, Scope())

    def deploy_plan(self, revision=None, only=None):
        facts = self.facts
        wanted = wanted_contents(self.host, Scripts().of(self.host), facts)
        part = {key: each for key, each in wanted.items() if only is None or only in key}
        return plan_deploy(facts, part, SIGNATURE, revision, gives_back=not only, wraps=bool(self.host.wrap))

    def subject(self, managed=(), **observed):
        """For the checks, as a deploy would leave it. `managed` has the values of each managed file."""
        plan = self.deploy_plan()
        sources = Managed([Source("FILE", values) for values in managed])
        plan.facts = replace(
            plan.facts, managed={each.agent.name: sources for each in self.host.agents}, **observed
        )
        visit = Visit(
            Job(signature=SIGNATURE), self.host, None, self, Deadline(60), Scope(), SIGNATURE, None, set()
        )
        return Subject(visit, plan, plan.facts.installations[0])

    def deploy(self, keys=None, **options):
        if keys is not None:
            self.inventory(keys)
        return self._apply(self.deploy_plan(**options))

    def rollback(self):
        return self._apply(
            plan_rollback(
                observe(self, self.host, Scope("ever", undoing=True)),
                replace(SIGNATURE, command="rollback"),
                "",
            )
        )

    def remove(self):
        return self._apply(
            plan_remove(observe(self, self.host, Scope(undoing=True)), replace(SIGNATURE, command="remove"))
        )

    def ask(self, calls):
        return {call: Answer(self._answer(*shlex.split(call.text))) for call in calls}

    def _apply(self, plan):
        assert not list(obstacles(plan))
        before, self.plan = dict(self.files), plan
        for step, write in plan.writes.items():
            path = step.item.path
            if step.before.backup:
                self.files[step.before.backup] = before[path]
            if not write.staging:
                self.files.pop(path, None)
            elif write.text is None:
                self.files[path] = before[step.after.backup]
            else:
                self.write(path, write.text, step.after.mode or before.get(path, ("", "600"))[1])
        self.files.pop(STATE_FILE, None)
        if plan.records:
            self.write(STATE_FILE, State("web-01", "web-01", SIGNATURE, plan.records).to_text(), "600")
        return plan

    def _answer(self, function, *arguments):
        if function == "observe_machine":
            return [("home", HOME), ("hostname", "web-01")]
        if function == "observe_saved_theme":
            return []
        if function == "observe_config_directory":
            directory, _, folder, limit, _, patterns, *names = arguments
            directory = directory or f"~/{folder}"
            inside = [path.removeprefix(f"{directory}/") for path in self.files]
            found = (name for pattern in patterns.split() for name in fnmatch.filter(inside, pattern))
            return [
                record
                for name in dict.fromkeys([*names, *found])
                for record in [("name", name), *self._file(f"{directory}/{name}", limit)]
            ]
        return self._file(*arguments[1:])

    def _file(self, path, limit):
        records = [(name, path.replace("~", HOME)) for name in ("path", "real")]
        if file := self.files.get(path.replace(HOME, "~")):
            letters = "".join(
                letter if int(file[1], 8) & 256 >> at else "-" for at, letter in enumerate("rwx" * 3)
            )
            records += [("mode", f"-{letters}"), ("content" if int(limit) else "marks", file[0])]
        return records
