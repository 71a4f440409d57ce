"""Whatever happens in whatever order, no content that fleet did not write is ever lost."""

import itertools
import json
import os
import shutil
import subprocess
from types import MappingProxyType

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from fleet.inventory.load import parse
from fleet.rendering.plugin import ANSWER, HOOKS, MANIFEST, THEME, THEME_FILE
from fleet.rendering.rules import ask_rules
from tests.script.harness import plain
from tests.support.in_process import run_on
from tests.support.results import STATE_DIR, backups, snapshot, write
from tests.support.servers import real_programs
from tests.support.tripwire import KILL_THE_SESSION, Tripwire

UNSHARE = shutil.which("unshare")
folders = st.sampled_from([".claude", ".verboo"])
commands = st.sampled_from(["deploy", "deploy", "rollback", "remove"])


class Life(RuleBasedStateMachine):
    tables = "[hosts.here]"
    approval_keys = MappingProxyType({"remind": True, "confirm": ["Bash(a)", "mcp__db"], "frame": True})
    member = 0

    def __init__(self, home, tripwire):
        super().__init__()
        self.home, self.tripwire = home, tripwire
        shutil.rmtree(home)
        home.mkdir()
        self.numbers = itertools.count()
        self.works = set()  # every piece of someone's work that they have not overwritten themselves
        self.rules = {}  # the other settings, by folder
        self.own_entries = []  # of permissions.ask, in their order
        self.may_pass_for_fleets = set()  # typed in again after a deletion, it looks as if it had never gone
        self.originals = self.theme = None
        self.change_the_inventory("", ["claude"], 0, "statusline.sh", False, set())

    def visible(self):
        return {name: about for name, about in snapshot(self.home).items() if not name.startswith(STATE_DIR)}

    def new_work(self, replaced):
        self.works = {work for work in self.works if work not in replaced}
        self.works.add(work := f"work-{next(self.numbers)}-")
        self.originals = None
        return work

    def read(self, path):
        return path.read_text() if path.exists() else ""

    def draw(self, folder):
        line = json.loads(self.read(self.home / folder / "settings.json") or "{}").get("statusLine", {})
        command = ["sh", "-c", line.get("command") or ":"]
        return subprocess.run(command, input="{}", capture_output=True, text=True).stdout

    def their_lines(self):
        """What each of the inventory's agents shows now, where that is someone's own line."""
        lines = {each.agent.folder: self.draw(each.agent.folder) for each in self.hosts[0].agents}
        return {folder: line for folder, line in lines.items() if line.startswith("work-")}

    @initialize(scripts=st.sets(folders), lines=st.sets(folders), has_all_keys=st.booleans())
    def start_with_someones_files(self, scripts, lines, has_all_keys):
        if has_all_keys:
            self.change_the_inventory("", ["claude"], 0, "statusline.sh", False, self.approval_keys)
        for folder in sorted(scripts):
            self.edit_the_script(folder)
        for folder in sorted(lines):
            self.edit_the_status_line(folder, same_command=False)
        self.originals = self.visible()

    @rule(folder=folders)
    def edit_the_script(self, folder):
        path = self.home / folder / "statusline.sh"
        write(path, f"#!/bin/sh\necho {self.new_work(self.read(path))}\n", 0o755)

    @rule(folder=folders, same_command=st.booleans())
    def edit_the_status_line(self, folder, same_command):
        path = self.home / folder / "settings.json"
        values = json.loads(self.read(path) or "{}")
        old = values.get("statusLine", {})
        work = self.new_work(json.dumps(old))
        values["statusLine"] = {
            "command": old.get("command") if same_command else f"echo {work}",
            "note": work,
        }
        write(path, json.dumps(values))

    @rule(folder=folders)
    def the_client_saves_a_rule(self, folder):
        path = self.home / folder / "settings.json"
        self.rules[folder] = next(self.numbers)
        self.originals = None
        write(path, json.dumps(json.loads(self.read(path) or "{}") | {"rule": self.rules[folder]}, indent=2))

    @rule(entry=st.sampled_from(["Bash(a)", "Bash(mine)", "Read(.env)"]), deletes=st.booleans())
    def edit_the_ask_list(self, entry, deletes):
        path = self.home / ".claude/settings.json"
        values = json.loads(self.read(path) or "{}")
        ask = values.setdefault("permissions", {}).setdefault("ask", [])
        if deletes and entry in ask:
            ask.remove(entry)
            self.own_entries = [each for each in self.own_entries if each != entry]
            self.may_pass_for_fleets.add(entry)
        elif entry not in ask and entry not in self.may_pass_for_fleets & {"Bash(a)"}:
            ask.append(entry)
            self.own_entries.append(entry)
        self.originals = None
        write(path, json.dumps(values, indent=2))

    @rule(name=st.sampled_from([HOOKS, MANIFEST, THEME_FILE]))
    def edit_the_plugin_or_the_theme(self, name):
        if (path := self.home / ".claude" / name).exists():
            text = path.read_text()
            path.write_text(json.dumps(json.loads(text) | {"note": self.new_work(text)}))

    @rule(base=st.sampled_from(["light", "dark-ansi", None]))
    def choose_a_theme(self, base):
        path = self.home / ".claude/settings.json"
        values = json.loads(self.read(path) or "{}")
        self.originals, self.theme = None, base or f"custom:{next(self.numbers)}"
        write(path, json.dumps(values | {"theme": self.theme}))

    @rule(
        badge=st.sampled_from(["", "A", "B"]),
        agents=st.sampled_from([["claude"], ["verboo"], ["claude", "verboo"]]),
        padding=st.integers(0, 1),
        script=st.sampled_from(["statusline.sh", "statusline.sh", "other.sh"]),
        wrap=st.sampled_from([False, "existing", "existing", "file"]),
        approvals=st.sets(st.sampled_from(["remind", "confirm", "frame"])),
    )
    def change_the_inventory(self, badge, agents, padding, script, wrap, approvals):
        values = {
            "badge": badge,
            "agents": agents,
            "padding": padding,
            "transport": "local",
        }
        values |= {"wrap.file": "line.sh"} if wrap == "file" else {"wrap": wrap}
        values |= {} if wrap else {"script": script}
        values |= {key: value for key, value in self.approval_keys.items() if key in approvals}
        self.wraps_existing = wrap == "existing"
        defaults = "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())
        self.members = parse(
            f"[defaults]\n{defaults}{self.tables}", self.home.with_name("inventory.toml")
        ).hosts

    @property
    def hosts(self):
        return [self.members[self.member]]

    @rule(command=commands)
    def run(self, command):
        theirs = self.their_lines()
        outcome = run_on(self.hosts, command)
        assert outcome.exit_code == 0, outcome.findings
        if command == "deploy":
            for folder, line in theirs.items() if self.wraps_existing else ():
                assert plain(self.draw(folder)).endswith(f" {line}")
            assert run_on(self.hosts, "diff").status == "ok"
            wanted = [rule for each in self.hosts[0].agents for rule in ask_rules(self.hosts[0], each.agent)]
            assert sorted(self.ask_list) == sorted({*wanted, *self.own_entries})
        elif command == "rollback":
            assert run_on(self.hosts, "rollback").status == "ok"
        elif self.originals is not None:
            assert self.visible() == self.originals

    @rule(command=commands, renames=st.integers(1, 12))
    def run_and_cut(self, command, renames):
        self.tripwire.arm(renames, KILL_THE_SESSION)
        outcome = run_on(self.hosts, command)
        assert outcome.status == "unreachable" if self.tripwire.tripped else outcome.exit_code == 0
        self.tripwire.disarm()

    @invariant()
    def all_work_is_in_place_or_in_a_backup(self):
        in_place = [about[0] for name, about in self.visible().items() if "fleet-new" not in name]
        everything = b"".join([*in_place, *backups(self.home)]).decode()
        assert {work for work in self.works if work not in everything} == set()

    @invariant()
    def the_other_settings_are_the_latest(self):
        for folder, number in self.rules.items():
            assert json.loads((self.home / folder / "settings.json").read_text())["rule"] == number

    @invariant()
    def the_users_entries_keep_their_order(self):
        assert [each for each in self.ask_list if each in self.own_entries] == self.own_entries

    @property
    def ask_list(self):
        values = json.loads(self.read(self.home / ".claude/settings.json") or "{}")
        return values.get("permissions", {}).get("ask", [])

    @invariant()
    def nothing_is_switched_on_that_is_not_there(self):
        folder = self.home / ".claude"
        assert self.theme_now != THEME or (folder / THEME_FILE).exists()
        if (folder / MANIFEST).exists() and "work-" not in (folder / MANIFEST).read_text():
            assert (folder / ANSWER).exists()

    @property
    def theme_now(self):
        return json.loads(self.read(self.home / ".claude/settings.json") or "{}").get("theme")

    def teardown(self):
        self.run("deploy")
        self.run("remove")
        assert (self.theme_now, self.ask_list) == (self.theme, self.own_entries)
        self.all_work_is_in_place_or_in_a_backup()


class SharedLife(Life):
    """Each step may come from another machine that has this home."""

    tables = 'shared_home = "nfs"\n[hosts.n0]\n[hosts.n1]\nbadge = "PROD"'
    approval_keys = MappingProxyType({"remind": True, "confirm": ["Bash(a)", "mcp__db"]})

    def __init__(self, home, tripwire):
        super().__init__(home, tripwire)
        self.move_to(0)

    @rule(member=st.integers(0, 1))
    def move_to(self, member):
        self.member = member
        self.home.with_name("hostname").write_text(f"n{member}")
        for lock in self.home.glob(f"{STATE_DIR}/lock.*"):
            os.utime(lock, (0, 0))  # so that a dead one need not be watched first

    @invariant()
    def fleets_line_names_the_machine_that_it_runs_on(self):
        for folder in ".claude", ".verboo":
            line = plain(self.draw(folder))
            assert not line or line.startswith(("work-", f"n{self.member} "))


@pytest.fixture
def stage(tmp_path, monkeypatch):
    home, programs = tmp_path / "home", tmp_path / "bin"
    home.mkdir()
    programs.mkdir()
    write(tmp_path / "line.sh", "#!/bin/sh\necho spread")
    tripwire = Tripwire(programs, ["mv"])
    for name in real_programs().keys() - {"mv"}:
        (programs / name).symlink_to(real_programs()[name])
    for name, value in {"HOME": home, "PATH": programs, "FLEET_SYSTEM_ROOT": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    return home, tripwire


def test_over_deploys_hand_edits_inventory_changes_cuts_rollbacks_and_removes(stage):
    run_state_machine_as_test(
        lambda: Life(*stage), settings=settings(max_examples=25, stateful_step_count=14)
    )


@pytest.mark.root
def test_the_same_on_a_shared_home(stage, tmp_path):
    (tmp_path / "bin/sh").unlink()
    inside = f'cat {tmp_path}/hostname >/proc/sys/kernel/hostname && exec /bin/sh "$@"'
    write(tmp_path / "bin/sh", f"#!/bin/sh\nexec {UNSHARE} --uts /bin/sh -c '{inside}' sh \"$@\"", 0o755)

    run_state_machine_as_test(
        lambda: SharedLife(*stage), settings=settings(max_examples=12, stateful_step_count=14)
    )
