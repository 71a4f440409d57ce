"""`fleet preview`, run as a user would."""

import json
import subprocess
from xml.etree import ElementTree

import pytest

from fleet.catalogue import PRESETS, SEGMENTS, THEMES
from fleet.inventory.load import bundled
from fleet.preview.payloads import parse_payload
from fleet.preview.scenarios import SCENARIOS
from fleet.preview.scenes import Variations, gallery_scenes
from fleet.preview.stage import open_stage
from fleet.report.text import without_colors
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


def test_without_hosts_it_shows_only_the_looks_that_the_inventory_sets(preview, tmp_path):
    text = '[defaults]\nlayout = "minimal"\n[groups.prod]\nbadge = "PROD"\n[groups.far]\nport = 2'
    (tmp_path / "inventory.toml").write_text(text)
    assert preview().out == "web-01: minimal\n  web-01 api\n\na host of prod: minimal\n  web-01 PROD api\n"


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


@pytest.mark.parametrize(
    ("transcript", "directory", "shown"),
    [
        ("/home/deploy/.claude/projects/x/1.jsonl", "/home/deploy/api", "~/api"),
        ("/srv/app/.claude-work/projects/x/1.jsonl", "/srv/app", "~"),
        ("/home/deploy/.claude/projects/x/1.jsonl", "/home/other/api", "/home/other/api"),
        ("/Users/ana/config/projects/x/1.jsonl", "/Users/ana/api", "~/api"),
        (None, "/root/api", "~/api"),
        (7, "/rootless", "/rootless"),
        ("/home/a\0b/.claude/projects/x", "/srv", "/srv"),
    ],
)
def test_a_payload_shows_the_home_of_its_own_session(transcript, directory, shown):
    payload = parse_payload(json.dumps({"transcript_path": transcript, "cwd": directory}), "")
    assert drawn("dir", payload) == f"web-01 {shown}"


@pytest.mark.parametrize(
    ("scenario", "line"),
    [
        ("working", "web-01 ~/api main !1 Opus ctx 43% $1.27"),
        ("new", "web-01 ~/api main Opus $0.00"),
        ("limits", "web-01 ~/api main !1 Opus ctx 94% $48.90"),
        ("dirty", "web-01 ~/api main +1 !2 ?1 ↑1 Opus ctx 43% $1.27"),
    ],
)
def test_each_scenario_shows_its_moment(scenario, line):
    assert drawn("dir branch git_status model context cost", SCENARIOS[scenario]) == line


def drawn(row, session):
    with open_stage() as stage:
        [shown] = stage.run(gallery_scenes(bundled(), Variations(rows=[row])), [100], session)
    return without_colors(shown.lines[0])


def test_rows_from_the_command_line_make_one_layout(preview, tmp_path):
    run = preview("db-01", "--row", "dir cost > model", "--row", "release", "--width", 34)
    assert run.out == "db-01: rows\n  db-01 ~/api $1.27         Opus\n  <release>\n"
    assert not (tmp_path / "ran").exists()


def test_a_wrapped_line_is_not_run_and_gives_way_to_a_layout_that_is_tried(preview, tmp_path):
    (tmp_path / "inventory.toml").write_text(f'[hosts.a]\nwrap = {{ command = "touch {tmp_path}/ran" }}')
    tries = [[], ["--payload", PAYLOADS / "2.1.358-reply.json"], ["--row", "cost"]]
    lines = [preview(*arguments, "--json").json["previews"][0]["lines"] for arguments in tries]
    assert lines == [["a <your line>"], ["a <your line>"], ["a $1.27"]]
    assert not (tmp_path / "ran").exists()


def test_a_verboo_host_gets_only_what_verboo_sends(preview, tmp_path):
    (tmp_path / "inventory.toml").write_text('[hosts.a]\n[hosts.b]\nagents = ["verboo"]')
    run = preview("--row", "effort fast > model", "--width", 24, "--json")
    assert [each["lines"] for each in run.json["previews"]] == [["a high fast     Opus"], ["b Opus"]]


def test_the_first_hosts_are_printed_while_a_later_one_still_runs(tmp_path):
    (tmp_path / "inventory.toml").write_text('[hosts."h[1:4]"]')
    (tmp_path / "templates/segments").mkdir(parents=True)
    (tmp_path / "templates/segments/model.sh.j2").write_text(
        f"segment_model() {{ until [[ $label != h4 || -e {tmp_path}/go ]]; do sleep 0.05; done; }}"
    )
    with subprocess.Popen([FLEET, "preview"], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as running:
        assert running.stdout.readline() == "h1: standard\n"
        (tmp_path / "go").touch()
        assert running.stdout.read().split()[-3:] == ["h4", "~/api", "main"]


def test_segments_lists_the_catalogue_and_then_the_inventorys_own(preview, tmp_path):
    listed = run_fleet("segments", "--json", cwd=tmp_path).json["segments"]
    assert [each["name"] for each in listed] == [*SEGMENTS, "release"]
    rows = [line.split() for line in run_fleet("segments", "-v").out.splitlines()]
    assert ["cost", "$1.27"] in [row[:2] for row in rows]
    assert ["bar_width", "=", "10"] in [row[:3] for row in rows]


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
        (["--row", "dir cots"], '--row: unknown segment "cots"'),
        (["--row", "dir > cost > clock"], "--row: "),
        (["--row", ""], "--row: is empty"),
        (["--row", " > "], "name some segments"),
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
