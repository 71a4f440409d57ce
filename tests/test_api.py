"""fleet.api, as docs/python.md shows it."""

import re
import shlex
import sys

import pytest

from fleet.api import Fleet, InputError
from tests.support.command import run_fleet
from tests.support.installing import run
from tests.support.needs import REPOSITORY
from tests.support.results import give_own_files, write


@pytest.fixture
def servers(lab):
    lab.inventory('[groups.prod]\n[hosts.web-01]\ngroups = ["prod"]\n[hosts.db-01]\ngroups = ["prod"]')
    return Fleet(str(lab.inventory_path), lab.ssh_config)


def test_the_example_in_the_docs_runs(lab, servers):
    web, db = lab.host("web-01"), lab.host("db-01")
    example = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(), re.DOTALL)[0]

    printed = run(sys.executable, "-c", example, cwd=lab.directory)

    assert printed.startswith("web-01 changed ")
    assert (web.logins, db.logins) == (1, 0)


def test_it_prints_nothing_and_sees_an_edited_inventory_and_template(lab, servers, capfd):
    lab.host("web-01")
    template = lab.directory / "templates/segments/model.sh.j2"
    lab.inventory('[hosts.web-01]\nlayout = "mine"\n[layouts.mine]\nrows = ["host vim"]')

    def line():
        [outcome] = servers.deploy().outcomes
        return re.sub(r"\x1b\[[0-9;]*m", "", outcome.lines["claude"])

    assert line() == "web-01 NORMAL"
    for word in "one", "two":
        write(template.with_name("vim.sh.j2"), f"segment_vim() {{ text={word}; }}")
        assert line() == f"web-01 {word}"
    assert [
        each("web-01").exit_code for each in (servers.verify, servers.rollback, servers.diff, servers.remove)
    ] == [0, 0, 3, 0]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda servers: servers.deploy("web-1"), "web-1"),
        (lambda servers: servers.diff(["web-01"]), "must each be a str"),
        (lambda servers: servers.run("diff", ["web-01"]), "must each be a Host"),
        (lambda servers: Fleet(servers.inventory, timeout=float("inf")).diff(), "at most"),
        (lambda servers: servers.remove(), "name the hosts"),
        (lambda servers: servers.run("deploy", servers.hosts(), dry_run=True), "only goes with rollback"),
        (lambda servers: servers.deploy(max_fail=0), "must be more than 0"),
        (lambda servers: servers.run("depoly", servers.hosts()), 'did you mean "deploy"'),
        (lambda servers: Fleet("nowhere.toml").diff(), "cannot be read"),
    ],
    ids=range(9),
)
def test_a_mistake_is_raised_before_any_login(lab, servers, call, words):
    host = lab.host("web-01")

    with pytest.raises(InputError) as raised:
        call(servers)

    assert words in str(raised.value)
    assert host.logins == 0


def test_pull_prints_only_the_key_and_advises_a_command_that_works(lab):
    give_own_files(lab.host("web-01").home)

    pulled = lab.fleet("pull", "web-01")

    assert pulled.out == 'wrap = { file = "lines/web-01.sh" }\n'
    assert run_fleet(*shlex.split(pulled.err.rpartition("run fleet ")[2])).code == 0
    assert Fleet(lab.inventory_path).host("web-01").wrap.file == "lines/web-01.sh"
