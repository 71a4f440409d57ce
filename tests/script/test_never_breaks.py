"""Whatever the input, the locale and the machine, the line names the right host."""

import json
import os
import re
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcwidth import wcwidth

from fleet.catalogue import PRESETS, SEGMENTS
from fleet.rendering.samples import full_payload
from tests.script.harness import (
    BASH,
    HOSTNAME,
    cells,
    files_under,
    only_programs,
    plain,
    repository,
    request_capture,
)
from tests.support.needs import need_program

HOSTILE = [
    *(
        "$(touch ran)",
        "`touch ran`",
        "a[$(touch ran)]",
        "'; touch ran; '",
        "%s%n%999d",
        "\\e[2J\\",
        "*",
        "-rf",
    ),
    *("\x1b[2J\x1b]0;title\x07", "\x9b2J", "a\nweb-02", "\r\t\x00\x01\x7f", "\x1flabel=db-01", "\u202eevil"),
    *(
        "日本語" * 30,
        "🚀❤️👩‍💻",
        "e\u0301" * 40,
        "x" * 5000,
        "/a" * 300,
        "/é" * 300,
        "../../..",
        "\ud800",
        "",
        " ",
    ),
]
texts = st.sampled_from(HOSTILE) | st.text(max_size=30)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | texts
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=4)
LEAVES = {path for kind in SEGMENTS.values() for path in kind.fields} | {"cwd", "session_id"}
PATHS = sorted(LEAVES | {path.split(".")[0] for path in LEAVES})


def changed(replacements):
    payload = full_payload("/srv/api")
    for path, value in sorted(replacements.items(), reverse=True):
        *parents, last = path.split(".")
        place = payload
        for key in parents:
            place = place[key]
        place[last] = value
    return payload


def assert_sound(script, payload, columns):
    rows = script(payload, COLUMNS=columns, FLEET_STATE=os.devnull).split("\n")
    assert rows[0].lstrip().split(" ")[0] == "web-01"
    assert len(rows) <= len(script.host.look.layout.rows)
    assert not [
        each for row in rows for each in row if unicodedata.category(each) == "Cc" or each == "\u202e"
    ]
    assert max(map(cells, rows)) <= columns - 4
    assert files_under(script.home) == [script.home / "api"]


def every_segment(make, style="plain"):
    names = list(SEGMENTS)
    rows = [" ".join([*names[at : at + 4], ">", *names[at + 4 : at + 6]]) for at in range(0, len(names), 6)]
    return make(f'style = "{style}"\n[segments.pr]\nlink = true\n[segments.context]\nbar = true', rows=rows)


@pytest.mark.parametrize("layout", [*PRESETS, "every segment"])
def test_any_input_gives_a_sound_line(make_on_each_jq, layout):
    in_presets = layout in PRESETS
    script = (
        make_on_each_jq(f'layout = "{layout}"') if in_presets else every_segment(make_on_each_jq, "powerline")
    )
    mutants = st.dictionaries(st.sampled_from(PATHS), scalars | values, min_size=4).map(changed)
    payloads = st.one_of(mutants, mutants, values).map(lambda value: json.dumps(value).encode()) | st.binary()

    @settings(max_examples=30)
    @given(payloads, st.integers(30, 200))
    def check(payload, columns):
        assert_sound(script, payload, columns)

    check()


@pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
def test_hostile_text_in_every_field(make, text):
    payload = changed(dict.fromkeys(LEAVES - {"pr.number"}, text))
    assert_sound(every_segment(make), payload, 60)


def test_inventory_text_is_text(make):
    text = "$(touch ran) `touch ran` '\" \\e %s {{ 7 * 7 }} ‘’"  # noqa: RUF001
    quoted = json.dumps(text)
    script = make(f"[segments.x]\ntext = {quoted}\nprefix = {quoted}\nsuffix = {quoted}", rows=["x"])
    assert script() == f"web-01 {text * 3}"
    assert files_under(script.home) == [script.home / "api"]


def test_the_environment_cannot_pose_as_the_payload(make):
    script = every_segment(make)
    names = ["dir", "model", "context_used", "cents", "now", "width", "result_disk", "text", "badge", "count"]
    script({}, **dict.fromkeys(names, "a[$(touch ran)]"), FLEET_STATE=os.devnull)
    assert "ran" not in script({}, **dict.fromkeys(names, "ran")).split()
    assert not (script.home / "ran").exists()


@pytest.mark.parametrize("payload", [b"{}", b"<>", b"", b'{"model":', b"7", b'{"model": {"name": "Opus"}}'])
def test_it_degrades(make_on_each_jq, payload):
    script = make_on_each_jq()
    repository(script.home)
    assert script(payload) == "web-01 ~ main claude"


def test_it_needs_no_program_at_all(make):
    script = every_segment(make)
    repository(script.home)
    line = script(PATH="/nowhere")
    assert line.startswith("web-01 ")
    assert {"~", "main", "claude"} <= set(line.split())


@pytest.mark.parametrize("workspace", [None, 7, [], {"current_dir": ""}, {"current_dir": 7}])
def test_the_directory_falls_back_to_cwd(make_on_each_jq, workspace):
    assert make_on_each_jq()({"workspace": workspace, "cwd": "/srv/x"}) == "web-01 /srv/x claude"


def test_the_standard_layout_starts_one_jq_and_nothing_else(make):
    if subprocess.check_output([BASH, "-c", "echo $BASH_VERSINFO"]) == b"3\n":
        pytest.skip("bash 3.2 has no command_not_found_handle")
    script = make(hostname=HOSTNAME)
    repository(script.home / "api")
    # Every program that it looks for is logged; then jq is run.
    script.path.write_text(re.sub(r"\bexec (?=[a-z/])", "", script.path.read_text()))  # exec calls no handler
    logger = script.home / "log-programs"
    logger.write_text(
        f'command_not_found_handle() {{ echo "$1" >>{script.home}/log; {need_program("jq")} "${{@:2}}"; }}\n'
    )
    assert script(PATH="/nowhere", BASH_ENV=logger) == "web-01 ~/api main Opus"
    assert (script.home / "log").read_text() == "jq\n"


@pytest.mark.parametrize("half", ["\ud83d", "x\ude80", "\ud83d🚀", "\ud83d and more"])
@pytest.mark.parametrize("indent", [None, 2])
def test_half_a_surrogate_pair_costs_no_other_field(make_on_each_jq, half, indent):
    script = make_on_each_jq()
    payload = script.payload("/srv/éé🚀", session_name=f"cut {half}")
    # As the client writes it: UTF-8, with an escape only for what cannot be encoded.
    sent = json.dumps(payload, indent=indent, ensure_ascii=False).encode(errors="backslashreplace")
    assert script(sent) == "web-01 /srv/éé🚀 Opus"


def test_a_missing_or_mistyped_field_moves_no_other(make_on_each_jq):
    script = make_on_each_jq(rows=["model effort vim cost"])
    assert script(script.payload(effort=None, vim="NORMAL")) == "web-01 Opus $1.27"


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("capturing", [False, True])
def test_it_answers_while_stdin_stays_open(make_on_each_jq, indent, capturing):
    script = make_on_each_jq()
    if capturing:
        request_capture(script)
    with script.start() as process:
        process.stdin.write(json.dumps(script.payload(), indent=indent).encode() + b"\n")
        process.stdin.flush()
        assert process.wait(timeout=30) == 0
        assert plain(process.stdout.read().decode()) == "web-01 ~/api Opus\n"


def test_the_line_is_the_same_in_any_locale(make_on_each_jq, tmp_path):
    subprocess.run(
        [need_program("localedef"), "-i", "es_ES", "-f", "UTF-8", tmp_path / "es_ES.UTF-8"], check=True
    )
    script = make_on_each_jq(rows=["dir > cost context"])
    payload = script.payload("/srv/日本語", cost={"total_cost_usd": 0.12})
    for locale in ("es_ES.UTF-8", "C.UTF-8", "C"):
        line = script(payload, LC_ALL=locale, LOCPATH=f"{tmp_path}:/usr/lib/locale", COLUMNS=40)
        assert line == "web-01 /srv/日本語     $0.12 ctx 43%"


@pytest.mark.parametrize(
    ("name", "shown"),
    [(b"100%s", "100%s"), (b"a\nb\x1b[2Jc", "ab[2Jc"), (b"caf\xe9\xc2\x9b\xe0\x80\x9b!", "caf!")],
)
def test_a_directory_name_is_text(make, name, shown):
    script = make()
    script.home = repository(script.home / os.fsdecode(name))
    assert script(b"<>") == f"web-01 ~/{shown} main claude"


def test_no_character_is_wider_than_the_script_thinks(make):
    """Its table is coarse. Only a character that it takes for narrower could push a row past the edge."""
    table = make().text.split("case $code in")[1].split("esac")[0].replace("continue", "")
    loop = f'while read -r code; do size=0; case $code in {table} esac; echo "$size"; done'
    known = [
        code
        for code in range(0x80, sys.maxunicode + 1)
        if unicodedata.category(chr(code)) not in ("Cn", "Co", "Cs")
    ]
    codes = [code for code in known if wcwidth(chr(code)) > 0 and (code < 0x20000 or code % 64 == 0)]
    listing = "".join(f"{code:04x}\n" for code in codes)
    sizes = subprocess.run(
        [BASH, "-c", loop], input=listing, capture_output=True, text=True, env={}
    ).stdout.split()
    assert [
        f"{code:x}" for code, size in zip(codes, sizes, strict=True) if int(size) < wcwidth(chr(code))
    ] == []


def test_it_runs_on_busybox_utilities(make, tmp_path):
    script = make('[segments.x]\ncommand = "echo hi"', rows=["git_status disk x"], hostname="other")
    (repository(script.home / "api") / "new").touch()
    path = only_programs(tmp_path, "jq", "git")
    subprocess.run([need_program("busybox"), "--install", "-s", path], check=True)
    assert script.stretch_time_limits()(PATH=path).split()[:3] == [f"{HOSTNAME}?", "?1", "disk"]
    assert len(files_under(script.state / "cache")) == 3
