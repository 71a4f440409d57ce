"""The layers of docs/architecture.md."""

import ast

import pytest

from tests.support.command import run_fleet
from tests.support.needs import REPOSITORY

# Each may import itself and those after it.
LAYERS = """
    __main__ cli tasks demo designer report api preview rollout host ssh importers
    rendering inventory catalogue local_files errors hints __init__
""".split()  # noqa: SIM905
ROOMS = """
    run commands operations checks visit semaphores planning facts scope state items remote outcome
""".split()  # noqa: SIM905
HOMES = {
    "click": {"cli"},
    "rich": {"report"},
    "jinja2": {"rendering"},
    "flask": {"designer"},
    "werkzeug": {"designer"},
    "fabric": {"ssh", "tasks"},
    "invoke": {"ssh", "tasks"},
    "paramiko": {"ssh", "demo"},
}


def imports(package="fleet"):
    for path in (REPOSITORY / package).rglob("*.py"):
        layer = path.relative_to(REPOSITORY / package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((layer, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((layer, [*node.module.split("."), alias.name]) for alias in node.names)


def test_imports_point_down():
    inner = {(layer, name[1]) for layer, name in imports() if name[0] == "fleet"}

    assert ("cli", "api") in inner
    assert {(user, used) for user, used in inner if LAYERS.index(used) < LAYERS.index(user)} == set()


def test_imports_point_down_among_the_rooms_of_a_host():
    inner = {(room, name[2]) for room, name in imports("fleet/host") if name[:2] == ["fleet", "host"]}

    assert ("planning", "items") in inner
    assert {(user, used) for user, used in inner if ROOMS.index(used) < ROOMS.index(user)} == set()


def test_each_library_stays_in_its_home():
    uses = {(layer, name[0]) for layer, name in imports() if name[0] in HOMES}

    assert {(layer, library) for layer, library in uses if layer not in HOMES[library]} == set()
    assert {library for _, library in uses} == set(HOMES)


@pytest.mark.parametrize("command", ["--help", "deploy --help", "hosts", "render web-01", "preview web-01"])
def test_help_and_offline_commands_import_no_paramiko(command):
    variables = {
        "PYTHONPROFILEIMPORTTIME": "1",
        "FLEET_INVENTORY": str(REPOSITORY / "inventory.example.toml"),
    }

    run = run_fleet(*command.split(), env=variables)

    assert run.code == 0
    assert "click" in run.err
    assert "paramiko" not in run.err
