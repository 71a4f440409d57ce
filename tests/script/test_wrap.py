"""The script's side of `wrap`: the host's name, and then another line as the client would run it."""

import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.script.harness import (
    BASH,
    CODES,
    Script,
    cells,
    eventually,
    living_in_session,
    only_programs,
    plain,
)
from tests.support.results import write

LAYOUT = "web-01 ~/api Opus"
RED, RESET = "\x1b[38;2;255;0;0m", "\x1b[0m"
LINK = "\x1b]8;;https://example.com\x07PR\x1b]8;;\x07"


def wrapping(folder, command, more="", seconds=30):
    script = Script(folder, f"wrap.command = {json.dumps(command)}\n{more}")
    script.path.write_text(
        script.path.read_text().replace("wrapped_seconds=30", f"wrapped_seconds={seconds}")
    )
    return script


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        (f"{RED}one{RESET} 100%s\n  two {LINK}\n", f"{RED}one{RESET} 100%s\n  two {LINK}"),
        ("\n \n  late\r\n", "late"),
        ("a\x1b[2J\x1b]0;title\x07b\x1bc\x01\x7f\x07\x08\x9bc\x1b", "abc"),
        ("日本 " + "x" * 5000, "日本 " + "x" * 5000),
        ("mine" + "\n" * 30_000, "mine"),
        ("\n" * 30_000 + "m\0ine" + "\x1b[K" * 10_000, "mine"),
    ],
    ids=["rows, colours and links", "blank rows", "other codes", "long", "many rows", "many codes"],
)
def test_their_line_follows_the_name_and_the_badge(tmp_path, printed, shown):
    script = wrapping(tmp_path, "cat ~/line", 'badge = "PROD"')
    (script.home / "line").write_text(printed)

    line = script.raw()

    assert line.endswith(f"{RESET} {shown}")
    assert plain(line.removesuffix(shown)) == "web-01 PROD "


@pytest.mark.parametrize(
    "command",
    ["echo mine; exit 1", "true", r"printf '\033[0m \n'", "/nowhere", "echo only >&2", "kill -9 $$", "yes"],
)
def test_the_layout_shows_if_theirs_fails_or_prints_nothing(tmp_path, command):
    assert wrapping(tmp_path, command)() == LAYOUT


@pytest.mark.parametrize(
    "stdin", [b'{"cwd": "/"}\n', b'{"cwd": "/", "x": "\\n\xff"}', b'{\n "cwd": "/"\n}\n', b"<>"]
)
@pytest.mark.parametrize(
    ("more", "exported"),
    [
        ("", {}),
        ('projects."/srv".badge = "SRV"', {"SHELLOPTS": "braceexpand:hashall:interactive-comments:nounset"}),
    ],
    ids=["", "with projects and SHELLOPTS"],
)
def test_it_gets_the_same_bytes_environment_and_directory(tmp_path, stdin, more, exported):
    command = "cat >~/stdin; env -0 >~/env; pwd"
    script = wrapping(tmp_path, command, more)
    variables = {"label": "mine", "text": "it's\nmine", "dir": "x", "LANG": "C.UTF-8"} | exported

    def seen():
        pairs = (each.split("=", 1) for each in (script.home / "env").read_text().split("\0") if each)
        return {
            name: value for name, value in pairs if name not in ("_", "SHLVL") and "FLEET_WRAP" not in name
        }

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


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [("", "[~/api Opus]"), ("--wrap 'echo mine'", "[mine]"), ("--wrap ~/around", "[~/api Opus]")],
    ids=["no line", "another line", "the same line"],
)
def test_inside_a_wrapped_line_the_script_names_no_host_and_never_loops(tmp_path, arguments, shown):
    script = wrapping(tmp_path, f"{tmp_path}/home/around", 'badge = "PROD"')
    write(script.home / "around", f'#!/bin/sh\necho "[$({BASH} {script.path} {arguments})]"', 0o755)

    assert script() == f"web-01 PROD {shown}"


def test_further_arguments_go_to_the_line_and_fleet_adds_nothing(tmp_path):
    script = wrapping(tmp_path, "cat; printf '<%s>' ${FLEET_WRAPPED-}")
    script.arguments += ["--hook", "a b"]

    assert script.raw(b"input") == "input<--hook><a b>"


@pytest.mark.parametrize("keys", ["", 'wrap = "existing"'])
@pytest.mark.parametrize(
    ("arguments", "printed"), [(["--hook"], ""), (["--wrap", "printf %s", "--hook"], "--hook")]
)
def test_as_a_hook_no_script_sends_its_line_to_the_model(tmp_path, keys, arguments, printed):
    script = Script(tmp_path, keys)

    done = subprocess.run(
        [BASH, script.path, *arguments], input="{}", capture_output=True, text=True, env=script.environment
    )

    assert (done.returncode, done.stdout) == (0, printed)


@pytest.mark.parametrize(("own", "expected"), [({}, "73"), ({"CCSTATUSLINE_WIDTH": 50}, "50")])
def test_ccstatusline_is_told_the_width_unless_the_user_has(tmp_path, own, expected):
    assert wrapping(tmp_path, "echo $CCSTATUSLINE_WIDTH")(COLUMNS=80, **own) == f"web-01 {expected}"


def test_a_trial_runs_nothing_of_theirs_and_tests_the_layout_too(tmp_path):
    script = wrapping(tmp_path, "touch ~/ran")

    assert [script(FLEET_TRIAL=1), script({}, FLEET_TRIAL=1)] == ["web-01 <your line>", "web-01 ~ claude"]
    assert not (script.home / "ran").exists()


def test_every_redraw_waits_for_the_line_with_its_own_payload(tmp_path):
    script = wrapping(tmp_path, "sleep 2.2; jq -r .cwd")

    assert [script({"cwd": each}) for each in ("/prod", "/staging")] == ["web-01 /prod", "web-01 /staging"]


def test_output_that_comes_after_the_exit_is_kept(tmp_path):
    assert wrapping(tmp_path, "(sleep 0.05; echo late) & printf 'a '")() == "web-01 a late"


def test_a_line_that_reads_no_stdin_needs_none(tmp_path):
    with wrapping(tmp_path, "echo mine").start() as process:
        assert plain(process.stdout.read().decode()) == "web-01 mine\n"


@pytest.mark.parametrize("lister", ["ps", "sed"])
def test_a_line_that_hangs_is_ended_with_its_children(tmp_path, lister):
    script = wrapping(tmp_path, "sleep 600 & sleep 600", seconds=1)

    with script.start(PATH=only_programs(tmp_path, "jq", "sh", "sleep", lister)) as process:
        assert plain(process.communicate(b"{}\n")[0].decode()) == "web-01 ~ claude\n"

    eventually(lambda: not living_in_session(process.pid))


@pytest.mark.parametrize("redirect", ["", ">/dev/null"])
def test_work_that_their_line_leaves_running_goes_on(tmp_path, redirect):
    script = wrapping(
        tmp_path, f"(until [ -e ~/go ]; do sleep 0.05; done; touch ~/done) {redirect} & echo mine"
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


@pytest.mark.parametrize(
    ("settings", "shown", "notes"),
    [
        ({"statusLine": {"command": 'x "}" \\', "refreshInterval": 1}}, LAYOUT, ["late\n"]),
        ({"statusLine": {"refreshInterval": 2}}, LAYOUT, ["late\n"]),
        ({"statusLine": {"refreshInterval": 100}}, "web-01 mine", []),
        (
            {"statusLine": {"command": '"refreshInterval": 1,'}, "x": {"refreshInterval": 1}},
            "web-01 mine",
            [],
        ),
    ],
)
def test_a_line_that_the_clients_timer_would_kill_gives_way_to_the_layout(tmp_path, settings, shown, notes):
    script = wrapping(tmp_path, f"sleep {600 if notes else 1}; echo mine")
    write(tmp_path / "settings.json", json.dumps(settings, indent=2))

    assert script() == shown
    assert [each.read_text() for each in script.state.glob("cache/wrapped.*")] == notes
