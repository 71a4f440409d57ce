"""The script's side of `wrap`: the host's name, and then another line as the client would run it."""

import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.script.harness import BASH, CODES, Script, cells, eventually, living_in_session, plain

LAYOUT = "web-01 ~/api Opus"
RED, RESET = "\x1b[38;2;255;0;0m", "\x1b[0m"
LINK = "\x1b]8;;https://example.com\x07PR\x1b]8;;\x07"


def wrapping(folder, command, more="", seconds=30):
    script = Script(folder, f"wrap.command = {json.dumps(command)}\n{more}")
    text = script.path.read_text().replace("wrapped_seconds=2 ", f"wrapped_seconds={seconds} ")
    script.path.write_text(text)
    return script.limit_jobs_to(30)


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        (f"{RED}one{RESET} 100%s\n  two {LINK}\n", f"{RED}one{RESET} 100%s\n  two {LINK}"),
        ("\n \n  late\r\n", "late"),
        ("a\x1b[2J\x1b]0;title\x07b\x1bc\x01\x7f\x07\x08\x9bc\x1b", "abc"),
        ("日本 " + "x" * 5000, "日本 " + "x" * 5000),
    ],
    ids=["rows, colours and links", "blank rows", "other codes", "long"],
)
def test_their_line_follows_the_name_and_the_badge(tmp_path, printed, shown):
    script = wrapping(tmp_path, "cat ~/line", 'badge = "PROD"')
    (script.home / "line").write_text(printed)

    line = script.raw()

    assert line.endswith(f"{RESET} {shown}")
    assert plain(line.removesuffix(shown)) == "web-01 PROD "


@pytest.mark.parametrize(
    "command",
    ["echo mine; exit 1", "true", r"printf '\033[0m \n'", "/nowhere", "echo only >&2", "kill -9 $$"],
)
def test_the_layout_shows_if_theirs_fails_or_prints_nothing(tmp_path, command):
    assert wrapping(tmp_path, command)() == LAYOUT


@pytest.mark.parametrize(
    "stdin", [b'{"cwd": "/"}\n', b'{"cwd": "/", "x": "\\n\xff"}', b'{\n "cwd": "/"\n}\n', b"<>"]
)
@pytest.mark.parametrize("more", ["", 'projects."/srv".badge = "SRV"'], ids=["", "with projects"])
def test_it_gets_the_same_bytes_environment_and_directory(tmp_path, stdin, more):
    command = "cat >~/stdin; env -0 >~/env; pwd"
    script = wrapping(tmp_path, command, more)
    variables = {"label": "mine", "text": "it's\nmine", "dir": "x", "LANG": "C.UTF-8"}

    def seen():
        pairs = (each.split("=", 1) for each in (script.home / "env").read_text().split("\0") if each)
        return {name: value for name, value in pairs if name not in ("_", "SHLVL", "FLEET_WRAPPED")}

    assert script(stdin, **variables) == f"web-01 {script.home}"
    assert (script.home / "stdin").read_bytes() == stdin
    wrapped = seen()
    subprocess.run(
        ["/bin/sh", "-c", command], input=stdin, cwd=script.home, env=script.environment | variables
    )
    assert wrapped == seen()


@pytest.mark.parametrize("style", ["plain", "block", "powerline"])
@pytest.mark.parametrize("badge", ["", "本番"])
def test_columns_is_less_what_the_host_takes(tmp_path, style, badge):
    script = wrapping(tmp_path, "printf %0${COLUMNS}d 0", f'style = "{style}"\nbadge = "{badge}"')

    assert cells(script.raw(COLUMNS=80)) == 80


def test_a_project_that_sets_a_layout_shows_it_and_another_keeps_their_line(tmp_path):
    projects = 'projects."~/api".layout = "minimal"\nprojects."/srv".badge = "SRV"'
    script = wrapping(tmp_path, "echo mine", projects)

    assert [script(), script({"cwd": "/srv/x"}), script({"cwd": "/"})] == [
        "web-01 api",
        "web-01 SRV mine",
        "web-01 mine",
    ]


def test_a_line_that_calls_fleets_script_does_not_loop(tmp_path):
    script = wrapping(tmp_path, f'echo "[$({BASH} {tmp_path}/statusline.sh)]"', 'badge = "PROD"')

    assert script() == "web-01 PROD [~/api Opus]"


def test_a_trial_runs_nothing_of_theirs_and_tests_the_layout_too(tmp_path):
    script = wrapping(tmp_path, "touch ~/ran")

    assert [script(FLEET_TRIAL=1), script({}, FLEET_TRIAL=1)] == ["web-01 <your line>", "web-01 ~ claude"]
    assert not (script.home / "ran").exists()


def test_a_slow_line_goes_on_alone_once_and_shows_at_a_later_redraw(tmp_path):
    script = wrapping(
        tmp_path, "echo >>~/starts; until [ -e ~/go ]; do sleep 0.05; done; rm ~/go; echo late", seconds=1
    )

    assert [script(), script()] == [LAYOUT, LAYOUT]
    assert (script.home / "starts").read_text() == "\n"
    (script.home / "go").touch()
    eventually(lambda: not list(script.state.glob("cache/*.running")))
    assert script() == "web-01 late"
    (script.home / "go").touch()


def test_of_two_quick_redraws_each_shows_its_own_payload(tmp_path):
    script = wrapping(tmp_path, "touch ~/started; sleep 0.3; jq -r .n")
    with script.start() as first:
        first.stdin.write(b'{"n": 1}\n')
        first.stdin.flush()
        eventually((script.home / "started").exists)
        first.kill()

    assert script({"n": 2}) == "web-01 2"


@pytest.mark.parametrize("state", [{}, {"FLEET_STATE": "/dev/null"}], ids=["cached", "with no cache"])
def test_a_line_that_hangs_is_ended_with_its_children(tmp_path, state):
    script = wrapping(tmp_path, "sleep 600 & sleep 600", seconds=1).limit_jobs_to(2)

    with script.start(**state) as process:
        assert plain(process.communicate(b"{}\n")[0].decode()) == "web-01 ~ claude\n"

    eventually(lambda: not living_in_session(process.pid))


def test_work_that_their_line_leaves_running_goes_on(tmp_path):
    script = wrapping(
        tmp_path, "(until [ -e ~/go ]; do sleep 0.05; done; touch ~/done) >/dev/null & echo mine"
    )

    assert script() == "web-01 mine"
    (script.home / "go").touch()
    eventually((script.home / "done").exists)


def test_whatever_they_print_only_colours_links_and_rows_reach_the_terminal(tmp_path):
    script = wrapping(tmp_path, "cat ~/line")
    pieces = st.sampled_from([*"\x1b[]8;m1\x07\r\n\x9bJa \\", RED, LINK])

    @settings(max_examples=40)
    @given(st.lists(pieces, max_size=12).map("".join))
    def check(printed):
        (script.home / "line").write_text(printed)
        line = script.raw()
        assert plain(line).startswith("web-01 ")
        assert CODES.sub("", line).replace("\n", "").isprintable()

    check()
