"""Rows, fitting, styles and projects."""

import pytest

from fleet.catalogue import PRESETS
from tests.script.harness import cells, repository

DEEP = "/srv/customers/acme/services/api"


@pytest.mark.parametrize(
    ("columns", "shown"),
    [
        (56, "web-01 /srv/customers/acme/services/api Opus ctx 43%"),
        (55, "web-01 …/customers/acme/services/api Opus ctx 43%"),
        (42, "web-01 …/services/api Opus ctx 43%"),
        (30, "web-01 …/api Opus ctx 43%"),
        (28, "web-01 …/api ctx 43%"),
        (22, "web-01 …/api"),
        (12, "web-01"),
        (1, "web-01"),
    ],
)
def test_the_directory_shortens_then_segments_go_by_priority(make, columns, shown):
    script = make(rows=["dir model context"])
    assert script(script.payload(DEEP), COLUMNS=columns) == shown


def test_a_priority_can_be_changed(make):
    script = make("[segments.model]\npriority = 75", rows=["dir model context"])
    assert script(script.payload(DEEP), COLUMNS=28) == "web-01 …/api Opus"


def test_a_long_folder_is_cut_not_dropped(make):
    script = make('layout = "minimal"\nbadge = "PROD"')
    assert script({"cwd": "/srv/a-very-long-name-for-a-folder"}, COLUMNS=30) == "web-01 PROD a-very-long-n…"


def test_what_can_never_fit_takes_no_other_segment_with_it(make):
    script = make(rows=["vim model"])
    assert script(script.payload(vim={"mode": "x" * 40}), COLUMNS=30) == "web-01 Opus"


@pytest.mark.parametrize("style", ["plain", "powerline"])
@pytest.mark.parametrize("layout", PRESETS)
def test_every_preset_fits_and_its_right_parts_touch_the_edge(make, layout, style):
    script = make(f'layout = "{layout}"\nstyle = "{style}"\nbadge = "PROD"\npadding = 1')
    directory = repository(script.home / "日本語/é🚀/services/api")
    for columns in (30, 41, 60, 120):
        rows = script(script.payload(directory), COLUMNS=columns).split("\n")
        assert rows[0].lstrip().startswith("web-01 ")
        assert "PROD" in rows[0]
        assert max(map(cells, rows)) <= columns - 6
    assert (cells(rows[0]) == 114) == (">" in PRESETS[layout][0])


@pytest.mark.parametrize("columns", ["", "0", "wide", "-5", "080", "1" * 30, "a[$(touch ran)]"])
def test_without_usable_columns_right_parts_follow_the_left(make, columns):
    script = make(rows=["dir > model"])
    assert script(script.payload(DEEP), COLUMNS=columns) == f"web-01 {DEEP} Opus"
    assert not (script.home / "ran").exists()


def test_a_row_with_only_a_right_part_keeps_its_indent_and_an_empty_row_goes(make):
    script = make(rows=["host", "cost", "cost > model"])
    rows = script.raw({"model": {"display_name": "Opus"}}, COLUMNS=14).split("\n")
    assert rows[1:] == ["\x1b[0m      \x1b[2mOpus\x1b[0m"]


def test_powerline_gives_the_host_a_block_of_its_colour(make):
    script = make('style = "powerline"\ncolor = "#000080"', rows=["dir model > effort vim"])
    assert script.raw().startswith("\x1b[48;2;0;0;128;1;38;5;231m web-01 \x1b[0m")
    assert script(COLUMNS=47) == " web-01 \ue0b0 ~/api \ue0b1 Opus \ue0b0   \ue0b2 high \ue0b3 NORMAL "


PROJECTS = """
layout = "minimal"
badge = "HOST"
projects."/srv/api".badge = "API"
projects."/srv/api/deep/er".badge = "DEEP"
projects."/srv/it's [a]*".badge = "ODD"
projects."~/api" = { badge = "HOME", layout = "standard" }
projects."~/current".badge = "LINK"
"""


@pytest.mark.parametrize(
    ("current", "started", "shown"),
    [
        ("/srv/api", "/", "API api"),
        ("/srv/api/deep", "/", "API deep"),
        ("/srv/api/deep/er/x", "/srv/api", "DEEP x"),
        ("/srv/api-staging", "/", "HOST api-staging"),
        ("/srv/api\n", "/", "HOST api"),
        ("/tmp", "/srv/api/deep", "API tmp"),
        ("/srv/it's [a]*/x", "/", "ODD x"),
        ("/srv/it's ab", "/", "HOST it's ab"),
        ("{home}/api", "/srv/api", "HOME ~/api Opus"),
        ("{home}/release-2/x", "/", "LINK x"),
    ],
)
def test_the_nearest_project_sets_the_look(make, current, started, shown):
    script = make(PROJECTS)
    (script.home / "release-2").mkdir()
    (script.home / "current").symlink_to("release-2")
    workspace = {"current_dir": current.format(home=script.home), "project_dir": started}
    assert script(script.payload(workspace=workspace)) == f"web-01 {shown}"


def test_the_root_and_the_home_can_be_projects(make):
    script = make('layout = "minimal"\nprojects."/".badge = "ROOT"\nprojects."~/".badge = "HOME"')
    assert script({"cwd": "/srv"}) == "web-01 ROOT srv"
    assert script(b"<>") == "web-01 HOME ~"
