"""The script as a text, and the themes."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from fleet.catalogue import PRESETS, SEGMENTS, THEMES
from fleet.catalogue.agents import VERBOO
from fleet.catalogue.bundled import PALETTES
from fleet.catalogue.colors import luminance, parse_color
from fleet.rendering.script import with_hostname
from tests.script.reference import PAGE, reference

EVERYTHING = f"""
badge = "‘$X\\\\"
projects."~/api" = {{ layout = "all", style = "powerline", theme = "nord" }}
projects."/srv" = {{ style = "block", badge_color = "red" }}
[layouts.all]
rows = ["{" ".join(SEGMENTS)} > a b c d e"]
separator = " | "
[segments]
a.text = "~/$HOME"
b.field = "model.id"
c = {{ command = "echo \\"$HOME\\" 'x'", max_width = 9 }}
d = {{ command = "cat", payload = true }}
e = {{ use = "five_hour", pace = true, reset = "clock", show = "left" }}
seven_day.pace = true
pr.link = true
branch.max_width = 20
folder.max_width = 20
"""  # noqa: RUF001

NEWER_THAN_BASH_3_2 = {
    r"(declare|local|typeset) +-\w*[Agnlu]": "local -A x",
    r"\b(mapfile|readarray|coproc)\b": "mapfile x",
    r"%\([^)]*\)T": "printf '%(%s)T'",
    r"\bread\b[^\n;|]* -[tNi]\b": "read -r -t 0.1",
    r"\$\{\w+(\[[^]]*\])?(\^|,|@[A-Za-z])": "${x^^}",
    r"\[-\d+\]\}|\$\{\w+:[^:}]*: *-\d": "${x[-1]}",
    r";;&|;&|\|&|&>>": "a |& b",
    r"\[\[ -v |\bwait -n|\{\w+\}[<>]": "wait -n",
    r"\$'[^'\n]*\\[uU]": "$'\\u2026'",
    r"printf -v \"?\w+\[": "printf -v x[1]",
    r"EPOCH(SECONDS|REALTIME)|SRANDOM|BASHPID(?!:-)": "$BASHPID",
    # 3.2 evaluates the variables of the side that is not taken.
    r"\(\([^\n#]* \? [^\n]* : ": "$((n ? code : 0))",
    # 3.2 joins a slice into one word when IFS has no space.
    r"\[@\]:": '"${due[@]:n:4}"',
}
NOT_PORTABLE = r"\b(stat|timeout|readlink|date|tac|seq) |<<[^ ]|<\(|/dev/stdin"


@pytest.mark.parametrize(
    "toml", [*(f'layout = "{name}"' for name in PRESETS), EVERYTHING], ids=[*PRESETS, "all"]
)
def test_shellcheck_passes(make, toml):
    script = make(toml, hostname="web-01")
    done = subprocess.run(
        [Path(sys.executable).with_name("shellcheck"), script.path], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("toml", ["", EVERYTHING], ids=["standard", "all"])
def test_it_uses_nothing_that_macos_lacks(make, toml):
    code = re.sub(r"(?m)(^| )# .*", "", make(toml, agent=VERBOO).text)
    for pattern, example in NEWER_THAN_BASH_3_2.items():
        assert re.search(pattern, example)
        assert not re.search(pattern, code)
    assert not re.search(NOT_PORTABLE, re.sub(r"(?s)\nif [^\n]* -L /dev/fd .*?\nfi", "", code))


def test_it_draws_the_same_where_jq_cannot_start_early(make):
    script = make()
    payload = script.payload(model={"display_name": " a\\b\x01\x7f é "})
    assert script(payload, POSIXLY_CORRECT=1) == "web-01 ~/api  a\\b é "
    assert "-L /dev/fd" in script.text
    script.path.write_text(script.text.replace("-L /dev/fd", "-L /nowhere"))
    assert script(payload, POSIXLY_CORRECT=1) == "web-01 ~/api  a\\b é "


def test_a_script_holds_only_what_its_layouts_use(make):
    text = make().text
    assert re.findall(r"(?m)^segment_(\w+)\(", text) == ["host", "dir", "branch", "model"]
    assert not re.search("powerline|run_job|gauge|project_look", text)


def test_the_hostname_changes_one_line(make):
    text = make(EVERYTHING).text
    pairs = zip(text.split("\n"), with_hostname(text, "ip-10-0-0-1").split("\n"), strict=True)
    assert [(old, new) for old, new in pairs if old != new] == [
        ("deployed_hostname=''", "deployed_hostname='ip-10-0-0-1'")
    ]


@pytest.mark.parametrize("theme", THEMES)
def test_no_theme_touches_the_host_and_each_colours_every_other_segment(make, theme):
    assert make(f'theme = "{theme}"').raw().startswith("\x1b[1;36mweb-01\x1b[0m ")
    assert set(THEMES[theme]) == set(SEGMENTS) - {"host"}


@pytest.mark.parametrize("theme", THEMES)
def test_each_theme_has_contrast_on_its_terminal_and_its_band(theme):
    colors = PALETTES[theme]
    terminal = parse_color("#ffffff" if theme == "light" else "#16181d")
    for role, color in colors.items():
        if color.background and role != "band":
            for background, least in ((terminal, 4.5), (colors["band"], 3)):
                dark, bright = sorted((luminance(color), luminance(background)))
                assert (bright + 0.05) / (dark + 0.05) >= least, role


def test_mono_has_no_colour_but_the_hosts(make):
    line = make('theme = "mono"', rows=[" ".join(SEGMENTS)]).raw()
    assert set(re.findall(r"\x1b\[([0-9;]*)m", line)) <= {"1;36", "0", "1", "2", "7"}


def test_a_users_theme_adds_to_the_default(make):
    line = make('theme = "mine"\n[themes.mine]\ndir = 33').raw()
    assert line.endswith("\x1b[38;5;33m~/api\x1b[0m \x1b[2mOpus\x1b[0m")


def test_the_segment_reference_is_current():
    assert PAGE.read_text() == reference(), "run: .venv/bin/python -m tests.script.reference"
