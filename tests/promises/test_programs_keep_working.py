"""What each release offered is asked of that commit itself, and then of this one."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.command import FLEET, run_fleet
from tests.support.installing import run
from tests.support.needs import REPOSITORY
from tests.support.results import give_own_files, write

INTERFACE = Path(__file__).with_name("interface.py")
# An upgrade moves only a colour that could be taken for another, and none under color = "cksum".
WITHOUT_CLASHES = "[hosts.app]\n[hosts.db]\n[hosts.web-01]"
COLORS = """
[defaults]
color = "cksum"

[groups.apart]
color = "distinct"

[hosts."web-[01:30]"]
[hosts."ci-[01:02]"]
groups = ["apart"]
[hosts."db.example.com"]
color = 208
"""


def paths(value, above=""):
    """Every member of a JSON value, at any depth."""
    if isinstance(value, list):
        return {path for each in value for path in paths(each, f"{above}[]")}
    members = value.items() if isinstance(value, dict) else ()
    return {above} | {path for key, each in members for path in paths(each, f"{above}.{key}")}


@pytest.fixture(scope="module")
def interfaces(released):
    return [json.loads(run(python, INTERFACE)) for python in (released.with_name("python"), sys.executable)]


def test_every_released_command_takes_its_released_flags(interfaces):
    old, new = (each["flags"] for each in interfaces)

    assert "--max-fail" in old["deploy"]
    assert {name: {flag: new[name].get(flag) for flag in flags} for name, flags in old.items()} == old


def test_every_released_python_name_takes_its_released_arguments(interfaces):
    old, new = (each["names"] for each in interfaces)
    assert "deploy" in old["fleet.tasks"]

    for module, names in old.items():
        for name, then in names.items():
            now = new[module][name]
            for before, after in zip(then, now[: len(then)], strict=True):
                assert after in (before, before | {"required": False}), name
            assert not any(added["required"] for added in now[len(then) :]), name


def test_each_command_keeps_its_exit_code_and_json_members(lab, released):
    host = lab.host("web-01")
    give_own_files(host.home)
    commands = (
        "hosts, render web-01, preview, diff, deploy, verify, rollback --all, remove --all, diff nobody"
    )

    def results(program):
        (lab.directory / "inventory.lock").unlink(missing_ok=True)
        runs = [
            run_fleet(*lab.arguments(*each.split(), "--json"), program=program)
            for each in commands.split(",")
        ]
        return [(each.code, paths(each.json)) for each in runs]

    for (old_code, old), (new_code, new) in zip(results(released), results(FLEET), strict=True):
        assert (new_code, old - new) == (old_code, set())


@pytest.mark.parametrize("name", ["bare", "colours", "example"])
def test_a_released_inventory_gives_every_host_the_values_that_it_had(released, tmp_path, name):
    example = (released.parents[2] / "source/inventory.example.toml").read_text()
    texts = {"bare": WITHOUT_CLASHES, "colours": COLORS, "example": example}
    inventory = write(tmp_path / "inventory.toml", texts[name])

    old, new = (
        run_fleet("hosts", "--json", "-i", inventory, program=each).json for each in (released, FLEET)
    )

    def only_released(now, then):
        if isinstance(then, list):
            return [only_released(*pair) for pair in zip(now, then, strict=True)]
        return {key: only_released(now[key], then[key]) for key in then} if isinstance(then, dict) else now

    # With no lock, the example's hosts now keep clear of its red badge. The other two test the colours.
    for host in old["hosts"] if name == "example" else ():
        del host["color"], host["sgr"]
    assert only_released(new["hosts"], old["hosts"]) == old["hosts"]


def test_every_released_inventory_key_is_still_one(released):
    def keys(source):
        found = paths(json.loads((source / "docs/inventory.schema.json").read_text()))
        return {path.rpartition(".")[2] for path in found if path.rpartition(".")[0].endswith(".properties")}

    old = keys(released.parents[2] / "source")

    assert {"check_identity", "bar_width"} <= old <= keys(REPOSITORY)
