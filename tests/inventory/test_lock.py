"""The lock of colours: what it keeps, how it is read and merged, and when a deploy writes it."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleet.api import Fleet
from fleet.inventory.coloring.lock import lock_colors, read_lock
from fleet.inventory.load import load
from tests.inventory.reading import mistakes_of
from tests.script.harness import git
from tests.support.command import run_fleet
from tests.support.results import SCRIPT, SETTINGS, write

NAMES = st.sampled_from([f"web-{number:02}" for number in range(20)])
TABLES = st.sampled_from(["", "", "", 'color = "cksum"', 'color = "cyan"', "color = 130", 'label = "{}-eu"'])
# Each step retires a host, or puts its table at a new place with new keys; then it deploys to some hosts.
STEPS = st.tuples(NAMES, st.none() | TABLES, st.integers(0, 20), st.sets(NAMES))


def lock(path, *names):
    hosts = [host for host in load(path).hosts if host.name in names]
    lock_colors(hosts[0].origin, hosts)


def colors(path):
    return {host.name: host.color.name for host in load(path).hosts}


def locked(path):
    return {name: color.name for name, color in read_lock(path).items()}


@settings(max_examples=50)
@given(st.lists(NAMES, unique=True, min_size=4), st.lists(STEPS, min_size=4, max_size=12))
def test_no_edit_to_another_host_moves_a_deployed_colour(first, steps):
    tables, deployed = [(name, "") for name in first], {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "inventory.toml")
        for edited, keys, place, targets in steps:
            tables = [each for each in tables if each[0] != edited]
            if keys is not None:
                tables.insert(place, (edited, keys.format(edited)))
            path.write_text("".join(f"[hosts.{name}]\n{keys}\n" for name, keys in tables))
            deployed.pop(edited, None)

            now = colors(path)
            assert {name: now[name] for name in deployed} == deployed

            if reached := targets & now.keys():
                lock(path, *reached)
                deployed |= {name: now[name] for name in reached}


def test_a_locked_colour_outlasts_a_new_label_and_a_new_account_until_its_line_is_deleted(tmp_path):
    path = write(tmp_path / "prod.toml", "[hosts.web-01]")
    lock(path, "web-01")
    path.write_text('defaults = { label = "db", address = "box" }\n[hosts.ci]\n[hosts.web-01]')
    assert colors(path) == {"ci": "cyan", "web-01": "cyan"}

    file = tmp_path / "prod.lock"
    file.write_text(file.read_text().replace("web-01 cyan\n", ""))
    assert colors(path) == {"ci": "magenta", "web-01": "magenta"}


def test_format_1_keeps_opening_also_as_an_editor_or_a_merge_leaves_it(tmp_path):
    path = write(tmp_path / "inventory.toml", "[hosts.format]\n[hosts.b]")
    write(tmp_path / "inventory.lock", "\ufeff# mine\r\nformat = 1\r\n\r\nformat 1\r b\t#ff8700\r\nformat 1")
    assert colors(path) == {"format": "1", "b": "#ff8700"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is not a lock of colours"),
        ('version = 4\n[[package]]\nname = "a"', "is not a lock of colours"),
        ("format = 2\nanything", "upgrade fleet"),
        ("format = 1\na", ':2: "a" is not a host and its colour'),
        ("format = 1\na rde", ':2: "a rde" is not a host and its colour'),
        ("format = 1\na red\na 28", ':3: gives "a" a second colour'),
        ("format = 1\n<<<<<<< HEAD\na red\n=======\nb 28\n>>>>>>> theirs", ":2: holds a merge conflict"),
        (b"format = 1\n\xff", "line 2 is not UTF-8"),
    ],
)
def test_a_damaged_lock_is_a_mistake_that_names_it(tmp_path, text, words):
    file = write(tmp_path / "inventory.lock", text)
    [mistake] = mistakes_of(load, write(tmp_path / "inventory.toml", "[hosts.a]"))
    assert mistake.startswith(str(file))
    assert words in mistake


def test_a_link_to_the_inventory_finds_the_same_lock(tmp_path):
    path = write(tmp_path / "repository/hosts.toml", "[hosts.web-01]")
    (link := tmp_path / "inventory.toml").symlink_to(path)
    lock(link, "web-01")
    assert "\nweb-01 cyan\n" in path.with_suffix(".lock").read_text()


def test_fleets_that_write_at_once_lose_no_line(tmp_path):
    path = write(tmp_path / "inventory.toml", '[hosts."web-[01:16]"]')
    hosts = load(path).hosts
    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(lambda host: lock_colors(host.origin, [host]), hosts))
    assert locked(path) == {host.name: host.color.name for host in hosts}


@pytest.mark.parametrize(("theirs", "attributes"), [("web", ""), ("api", "*.lock merge=union\n")])
def test_git_merges_two_peoples_new_hosts(tmp_path, theirs, attributes):
    path = write(tmp_path / "inventory.toml", "[hosts.db]\n[hosts.app]\n[hosts.api]\n[hosts.web]")
    write(tmp_path / ".gitattributes", attributes)
    git(tmp_path, "init", "-b", "start")
    for branch, name in ("", "db"), ("theirs", theirs), ("mine", "app"):
        if branch:
            git(tmp_path, "checkout", "-b", branch, "start")
        lock(path, name)
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", name)

    git(tmp_path, "merge", "--no-edit", "theirs")

    assert locked(path).keys() == {"db", "app", theirs}


def test_an_export_locks_the_colours_that_it_gave(tmp_path):
    path = write(tmp_path / "inventory.toml", "[hosts.app]\n[hosts.db]")

    assert run_fleet("export", "app", "--to", "out", cwd=tmp_path).code == 0
    assert locked(path) == {"app": "red"}


def test_a_deploy_locks_only_the_hosts_that_got_their_colour(lab):
    lab.host("app")
    write(lab.host("broken").home / SETTINGS, "{")
    lab.host("off").stop()
    path = lab.inventory("[hosts.app]\n[hosts.broken]\n[hosts.off]\n[hosts.later]")
    servers = Fleet(path, lab.ssh_config)

    servers.diff("app")
    assert not path.with_suffix(".lock").exists()
    result = servers.deploy(exclude=["later"])
    assert [each.status for each in result.outcomes] == ["changed", "failed", "unreachable"]
    assert locked(path) == {"app": "red"}
    assert "inventory.lock" in result.findings[0].message

    path.with_suffix(".lock").unlink()
    assert servers.run("push_script", servers.hosts("app")).outcomes[0].status == "ok"
    assert locked(path) == {"app": "red"}
    assert not servers.deploy("app").findings


def test_a_host_that_is_adopted_under_a_new_name_keeps_its_colour_and_its_clone_does_not(lab):
    first, clone = lab.host("web-01"), lab.host("clone")
    servers = Fleet(path := lab.inventory("[hosts.web-01]"), lab.ssh_config, parallel=1)
    servers.deploy()
    shutil.copytree(first.home, clone.home, dirs_exist_ok=True, symlinks=True)
    lab.inventory('[hosts.db]\naddress = "web-01"\n[hosts.clone]')
    assert colors(path)["db"] == "magenta"

    outcomes = servers.deploy(adopt=True).outcomes

    assert [{each.reason.count("color") for each in outcome.changes} for outcome in outcomes] == [{0}, {1}]
    assert locked(path).keys() == {"db", "clone"}
    assert colors(path)["db"] == "cyan" != colors(path)["clone"]
    assert servers.diff().exit_code == 0


def test_a_deploy_goes_on_with_a_warning_where_the_lock_cannot_be_written(lab):
    host = lab.host("app")
    path = lab.inventory("[hosts.app]")
    file = path.with_suffix(".lock")
    # Modes do not stop root, so something takes the file's place while the deploy runs.
    result = Fleet(path, lab.ssh_config, on_done=lambda _: file.mkdir()).deploy()

    assert (result.exit_code, (host.home / SCRIPT).exists()) == (0, True)
    [warning] = result.findings
    assert (warning.level, f"not locked: {file} cannot be" in warning.message) == ("warning", True)


def test_a_deploy_points_out_a_clash_and_is_quiet_about_it_once_nothing_changes(lab):
    lab.host("db")
    lab.inventory('defaults.color = "cksum"\n[hosts.db]\n[hosts.staging]')

    assert "\nwarning: db, staging share the colour magenta [color]\n" in lab.fleet("deploy", "db").out
    assert lab.fleet("deploy", "db", "-q").out == ""
    assert [each["level"] for each in lab.fleet("deploy", "db", "--json").json["findings"]] == ["note"]
    assert not lab.inventory_path.with_suffix(".lock").exists()
