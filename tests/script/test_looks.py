"""Separators, badge colours, the block style, second instances and the options of figures."""

import json
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.script.harness import cells, plain

HOUR, DAY = 3600, 86400


def separated(make, separator, row, toml=""):
    layout = f"[layouts.a]\nrows = {json.dumps(row)}\nseparator = {json.dumps(separator, ensure_ascii=False)}"
    return make(f'layout = "a"\nbadge = "PROD"\n{toml}\n{layout}')


@pytest.mark.parametrize(
    ("columns", "shown"),
    [
        ("", "web-01 PROD | ~/api | Opus | high"),
        (40, "web-01 PROD | ~/api      Opus | high"),
        (37, "web-01 PROD | ~/api   Opus | high"),
        (36, "web-01 PROD | ~/api         Opus"),
        (23, "web-01 PROD | ~/api"),
        (22, "web-01 PROD   Opus"),
        (21, "web-01 PROD"),
    ],
)
def test_a_separator_stands_only_between_shown_neighbours(make, columns, shown):
    assert separated(make, " | ", "branch dir > model effort")(COLUMNS=columns) == shown


def test_a_row_with_any_separator_ends_at_the_edge(make):
    @settings(max_examples=25)
    @given(st.text(" |·日'$%\\", max_size=4), st.sampled_from(["plain", "block"]), st.integers(40, 80))
    def check(separator, style, columns):
        script = separated(
            make, separator, "dir model effort > vim", f'style = "{style}"\n[segments.vim]\npriority = 999'
        )
        line = script(script.payload("/srv/customers/acme/api"), COLUMNS=columns)
        assert line.endswith("NORMAL")
        assert cells(line) == columns - 4

    check()


def test_a_preset_can_be_given_a_separator(make):
    assert make('[layouts.standard]\nseparator = " · "')() == "web-01 · ~/api · Opus"


@pytest.mark.parametrize(
    ("style", "badge"),
    [
        ("plain", "\x1b[1;7;38;5;160mPROD"),
        ("block", "\x1b[48;5;160;1;38;5;231m PROD "),
        ("powerline", "\x1b[48;5;160;1;38;5;231m PROD "),
    ],
)
def test_the_badge_has_its_own_colour_in_every_style(make, style, badge):
    assert badge in make(f'badge = "PROD"\nbadge_color = 160\nstyle = "{style}"').raw()


def test_a_project_can_change_the_style_and_take_the_badges_colour_away(make):
    script = make(
        'badge = "A"\nbadge_color = "red"\nstyle = "block"\n'
        'projects."/x" = {badge_color = "", style = "plain"}'
    )
    assert script.raw().startswith("\x1b[46;1;38;5;16m web-01 \x1b[0m \x1b[41;1;38;5;16m A \x1b[0m ~/api")
    assert script.raw({"cwd": "/x"}).startswith("\x1b[1;36mweb-01\x1b[0m \x1b[1;7;36mA\x1b[0m /x")


def test_on_another_machine_no_empty_block_is_left_of_the_badge(make):
    assert make('badge = "A"\nstyle = "block"', hostname="other")().endswith("?  ~/api Opus")


def test_a_second_instance_has_its_own_options_and_the_first_ones_colour(make):
    script = make(
        """
        [segments]
        context.bar = true
        rest = {use = "context", show = "left", prefix = ""}
        clock.format = "one"
        date = {use = "clock", format = "two"}
        week = {use = "seven_day", countdown = false}
        space = {use = "disk", warn = 0, prefix = "df "}
        """,
        rows=["rest context date clock week seven_day", "disk space"],
    ).stretch_time_limits()
    line = script.raw()
    first, second = plain(line).split("\n")
    assert first == "web-01 57% left ctx ████░░░░░░ 43% two one 7d 76% 7d 76% (3d4h)"
    assert second.split()[::2] == ["disk", "df"]
    assert "\x1b[32m57% left" in line


@pytest.mark.parametrize("name", ["commit", "git_diff", "compactions"])
def test_a_users_own_segment_keeps_its_name_and_gets_no_built_in_colour(make, name):
    own = f'[segments.{name}]\ntext = "mine"'
    assert make(own, rows=[name]).raw().endswith("\x1b[0m mine")
    themed = make(f'theme = "t"\n{own}\n[themes.t]\n{name} = "red"', rows=[name])
    assert themed.raw().endswith("\x1b[31mmine\x1b[0m")


@pytest.mark.parametrize(
    ("used", "code", "shown"), [(20, 32, "####- 80%"), (95, 31, "----- 5%"), (130, 31, "----- 0%")]
)
def test_what_is_left_drains_the_bar_and_is_coloured_by_what_is_used(make, used, code, shown):
    script = make(
        '[segments.spend]\nshow = "left"\nbar = true\nbar_width = 5\nbar_chars = "#-"', rows=["spend"]
    )
    line = script.raw({"rate_limits": {"spend_limit": {"used_percentage": used}}})
    assert line.endswith(f"\x1b[{code}mspend {shown} left\x1b[0m")


def limit(used, reset, window="five_hour"):
    return {"rate_limits": {window: {"used_percentage": used, "resets_at": reset}}}


@pytest.mark.parametrize(
    ("ahead", "form"), [(HOUR, " (%H:%M)"), (3 * DAY, " (%a %H:%M)"), (20 * DAY, " (%b %d)")]
)
def test_a_reset_as_the_time_of_day(make_on_each_jq, ahead, form):
    script = make_on_each_jq('[segments.spend]\nreset = "clock"', rows=["spend"])
    reset = int(time.time()) + ahead
    local = datetime.fromtimestamp(reset + 2 * HOUR, UTC)
    assert script(limit(5, reset, "spend_limit"), TZ="XXX-2") == "web-01 spend 5%" + local.strftime(form)


@pytest.mark.parametrize(
    ("used", "days_left", "shown"),
    [(64, 5, " out in 1d3h"), (28, 5, ""), (100, 5, ""), (4, 6.99, ""), (64, 8, "")],
)
def test_the_pace_shows_only_if_the_limit_would_run_out_first(make_on_each_jq, used, days_left, shown):
    script = make_on_each_jq("[segments.seven_day]\npace = true\ncountdown = false", rows=["seven_day"])
    reset = int(time.time() + days_left * DAY) - 600
    assert script(limit(used, reset, "seven_day")) == f"web-01 7d {used}%{shown}"


def test_with_a_clock_the_pace_is_a_time_of_day_too(make_on_each_jq):
    script = make_on_each_jq('[segments.five_hour]\npace = true\nreset = "clock"', rows=["five_hour"])
    start = int(time.time()) - HOUR
    line = script(limit(50, start + 5 * HOUR), TZ="UTC")
    # Half is used, so it runs out after twice the time that has passed.
    moments = range(start + 2 * HOUR, 2 * int(time.time()) - start + 3)
    assert line.partition(") out at ")[2] in {time.strftime("%H:%M", time.gmtime(each)) for each in moments}


def test_compactions_counts_the_sessions_own(make_on_each_jq):
    script = make_on_each_jq("[segments.compactions]\ncache = 0", rows=["compactions"]).stretch_time_limits()
    boundary = {"type": "system", "subtype": "compact_boundary"}
    others = [boundary | {"isSidechain": True}, {"toolUseResult": boundary}, {"text": json.dumps(boundary)}]
    transcript = script.home / "api/transcript.jsonl"
    assert script() == "web-01"
    transcript.write_text("".join(f"{json.dumps(record)}\n" for record in others))
    assert script() == "web-01"
    whole = json.dumps(boundary) + "\n"
    transcript.write_text(transcript.read_text() + whole * 2 + whole[:-2])
    assert script() == "web-01 compactions 2"
