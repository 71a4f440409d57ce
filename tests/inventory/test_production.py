"""`fleet add --prod`: its group, its red, and its rules in the real client."""

import json
import re
import shlex
import subprocess

import pytest

from fleet.catalogue.colors import parse_color
from fleet.importers import production
from fleet.importers.adding import add_hosts
from fleet.inventory.coloring.likeness import distance, look_alike
from fleet.inventory.load import load
from tests.inventory.reading import hosts
from tests.support.command import run_fleet
from tests.support.mock_api import MockApi, call
from tests.support.real_client import command_for, install, on_a_terminal_of_sshd
from tests.support.results import write

RED = parse_color("red")
ASKS = [
    "bin/rails db:migrate",
    "RAILS_ENV=production bundle exec rake db:rollback",
    "python manage.py migrate",
    "uv run manage.py migrate shop 0004",
    "sudo -u app django-admin migrate",
    "npx prisma migrate deploy",
    "npx prisma@6 db push",
    "uv run alembic upgrade head",
    "alembic -c prod.ini downgrade -1",
    "sudo php artisan migrate --force",
    "php artisan migrate:fresh",
    "npx knex --env production migrate:latest",
    "flyway -url=jdbc:h2:mem:app migrate",
    "mvn flyway:migrate",
    'psql -c "DROP TABLE users"',
    "cd . && mysql -e 'drop table users'",
]
RUNS = [
    "ls migrations",
    "ls db/migrate",
    "git status",
    "pytest",
    "pytest tests/test_migrate.py",
    "uv run pytest -k migrate",
    "pytest tests/test_alembic_upgrade.py",
    "python manage.py test",
    "bin/rails test test/migrate_test.rb",
    "php artisan test",
    "npm test",
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "inventory.toml"


def test_the_group_gets_only_the_keys_that_it_lacks_and_the_hosts_that_they_reach_are_named(path):
    write(path, '[groups.prod]\nbadge = "LIVE"\n[hosts.old]\ngroups = "prod"\n[hosts.db]\nremind = false\n')

    out = run_fleet("add", "db", "new", "--prod", "-i", path).out

    found = {host.name: host for host in load(path).hosts}
    assert {(host.look.badge, host.look.badge_color, host.frame) for host in found.values()} == {
        ("LIVE", RED, RED)
    }
    assert found["new"].confirm == tuple(production.KEYS["confirm"])
    assert '+ frame = "red"' in out
    assert "the remind of [groups.prod] does not reach db" in out
    assert f"changed old, db in {path}" in out


@pytest.mark.parametrize(
    ("text", "options"), [("", {"groups": ["prod"]}), ('[groups.prod]\nconfirm = "Edit"', {"prod": True})]
)
def test_a_group_prod_without_the_usual_rules_is_pointed_out_with_the_command_for_them(path, text, options):
    [caveat] = add_hosts(write(path, text), ["db"], **options).caveats

    assert run_fleet(*shlex.split(caveat.hint.partition("run fleet ")[2])).code == 0
    assert set(load(path).hosts[0].confirm) >= set(production.RULES)
    assert add_hosts(path, ["db-2"], prod=True).caveats == []


@pytest.mark.parametrize("options", [{"badge": "PROD"}, {"prod": True}])
def test_staging_does_not_stay_red_beside_production(path, options):
    assert add_hosts(path, ["blog", "staging"]).new[1].color == RED

    blog, staging, vps3 = add_hosts(path, ["vps3"], **options).after.hosts

    assert vps3.look.badge_color == RED
    assert not any(look_alike(host.color, RED) for host in (blog, staging))


@pytest.mark.parametrize(
    "mark", ['badge = "P"\nbadge_color = "red"', "frame = 196", 'projects."/p".badge_color = 1']
)
def test_not_even_in_a_large_fleet_is_a_host_given_red(mark):
    found = hosts(f'[hosts."web-[001:200]"]\n[hosts.db]\n{mark}')

    color = parse_color(196) if "196" in mark else RED
    assert not any(look_alike(host.color, color) for host in found.values())


def test_a_locked_red_host_is_pointed_out_once_with_the_command_that_changes_it(path):
    write(path, "[hosts.staging]\n")
    write(path.with_suffix(".lock"), "format = 1\nstaging red\n")

    out = run_fleet("add", "db", "--prod", "-q", "-i", path).out

    assert load(path).hosts[0].color == RED
    assert run_fleet("add", "db-2", "--prod", "-q", "-i", path).out == ""
    assert run_fleet(*shlex.split(re.search("run fleet (.*)", out)[1])).code == 0
    assert distance(load(path).hosts[0].color, RED) > distance(parse_color(199), RED)  # a strong pink
    assert run_fleet("hosts", "-q", "-i", path).out == ""


@on_a_terminal_of_sshd
def test_the_real_client_holds_migrations_and_runs_everyday_commands(lab):
    host = lab.host("db")
    install(host, "latest")
    add_hosts(lab.inventory(""), ["db"], prod=True)
    assert lab.fleet("deploy").code == 0
    # None of the tools may really run, if this machine has them.
    for program in "sudo uv npx npm mvn php psql mysql pytest python".split():  # noqa: SIM905
        write(host.home / ".local/bin" / program, "#!/bin/sh\n").chmod(0o755)
    calls = [call("Bash", command=command) for command in ASKS + RUNS]
    arguments = ["-p", "go", "--allowedTools", "Bash", "--output-format", "json"]

    with MockApi({"go": calls}) as api:
        command = command_for(lab, host, "app", 'PATH="$HOME/.local/bin:$PATH"', api=api, arguments=arguments)
        out = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout

    result, _ = json.JSONDecoder().raw_decode(out, out.index("{"))
    assert [each["tool_input"]["command"] for each in result["permission_denials"]] == ASKS
    assert len(api.tool_results) == len(calls)
