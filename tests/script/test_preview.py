"""`fleet preview`, run as a user would."""

import subprocess
from xml.etree import ElementTree

import pytest

from fleet.catalogue import PRESETS, THEMES
from tests.script.harness import cells, files_under, only_programs
from tests.support.command import FLEET, run_fleet
from tests.support.needs import PAYLOADS

INVENTORY = """
[hosts.web-01]
badge = "<A&B>"
projects."/srv/proj" = { badge = "STAGING", layout = "release" }

[hosts.db-01]

[layouts.release]
rows = ["dir branch release"]

[segments.release]
command = "touch FOLDER/ran"
"""


@pytest.fixture
def preview(tmp_path):
    (tmp_path / "inventory.toml").write_text(INVENTORY.replace("FOLDER", str(tmp_path)))
    return lambda *arguments, **options: run_fleet("preview", *arguments, cwd=tmp_path, **options)


def test_it_shows_hosts_and_projects_and_runs_no_command(preview, tmp_path):
    run = preview(env={"HOME": str(tmp_path), "TMPDIR": str(tmp_path)})
    assert (run.code, run.err) == (0, "")
    assert run.out == (
        "web-01: standard\n  web-01 <A&B> ~/api main Opus\n\n"
        "web-01 in /srv/proj: release\n  web-01 STAGING /srv/proj main <release>\n\n"
        "db-01: standard\n  db-01 ~/api main Opus\n"
    )
    assert files_under(tmp_path) == [tmp_path / "inventory.toml"]


def test_without_an_inventory_it_shows_every_preset_and_theme():
    previews = run_fleet("preview", "--json").json["previews"]
    assert {each["layout"] for each in previews} == set(PRESETS)
    assert {each["theme"] for each in previews if each["style"] == "powerline"} == set(THEMES)
    assert previews[0]["lines"] == ["web-01 ~/api main Opus"]


def test_it_tries_a_look_at_several_widths(preview):
    run = preview("db-01", "--layout", "dash*", "--theme", "nord", "--width", 40, "--width", 90, "--json")
    shown = [(each["layout"], each["theme"], cells(each["lines"][0])) for each in run.json["previews"]]
    assert shown == [("dashboard", "nord", 36), ("dashboard", "nord", 86)]


def test_a_payloads_directory_picks_the_project(preview):
    run = preview("web-01", "--payload", PAYLOADS / "2.1.358-reply.json", "-v")
    assert run.out.split("\n")[1] == "  web-01 STAGING /srv/proj <release>"
    assert '"session_id"' in run.out


def test_a_payload_can_be_piped_in(tmp_path):
    done = subprocess.run(
        [FLEET, "preview", "--layout", "minimal", "--payload", "-"],
        input=b'{"cwd": "/a/b"}',
        cwd=tmp_path,
        capture_output=True,
    )
    assert done.stdout == b"web-01: minimal\n  web-01 b\n"


def test_the_picture_has_the_text_in_its_colours(preview, tmp_path):
    run = preview("web-01", "--style", "plain", "--style", "powerline", "--svg", "out.svg", "-q")
    assert (run.code, run.out) == (0, "")
    picture = ElementTree.parse(tmp_path / "out.svg")
    words = [(each.text, each.get("x"), each.get("fill")) for each in picture.iterfind("{*}text")]
    assert words[1:3] == [("web-01", "18", "#11a8cd"), ("<A&B>", "81", "#16181d")]
    assert len(picture.findall("{*}g/{*}path")) == 5


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--layout", "dashbord"], 'did you mean "dashboard"?'),
        (["--theme", "zzz"], "choose from default, light"),
        (["--payload", "gone.json"], "gone.json: cannot be read"),
        (["--payload", "inventory.toml"], "is not valid JSON"),
        (["--svg", "no/such/folder.svg"], "cannot be written"),
        (["--width", "0"], "--width"),
        (["web-02"], "web-02"),
    ],
)
def test_mistakes_are_named(preview, arguments, said):
    run = preview(*arguments)
    assert (run.code, run.out) == (2, "")
    assert said in run.err


def test_it_names_a_missing_jq(preview, tmp_path):
    run = preview(env={"PATH": only_programs(tmp_path, "bash")})
    assert run.code == 2
    assert "install jq" in run.err


def test_an_override_that_breaks_the_script_is_reported(preview, tmp_path):
    (tmp_path / "templates/segments").mkdir(parents=True)
    (tmp_path / "templates/segments/model.sh.j2").write_text("segment_model() { txet; }")
    run = preview("db-01")
    assert run.code == 2
    assert "txet: command not found" in run.err


def test_it_imports_no_ssh_library(preview):
    imports = preview("db-01", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "jinja2" in imports
    assert "paramiko" not in imports
