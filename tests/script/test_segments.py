"""What each segment shows."""

import json
import os
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from fleet.catalogue import SEGMENTS
from fleet.catalogue.agents import VERBOO
from fleet.rendering.samples import AT_STARTUP
from tests.script.harness import plain, repository, stand_in
from tests.support.needs import PAYLOADS, need_program
from tests.support.results import write

FROM_FILES = ("git_status", "git_diff", "commit", "compactions")
FROM_PAYLOAD = [name for name, kind in SEGMENTS.items() if kind.fields and name not in FROM_FILES]


def test_the_standard_line(make):
    script = make()
    repository(script.home / "api")
    assert script.raw() == "\x1b[1;36mweb-01\x1b[0m ~/api \x1b[33mmain\x1b[0m \x1b[2mOpus\x1b[0m"


def test_each_example_in_the_reference_is_what_the_segment_shows(make_on_each_jq):
    script = make_on_each_jq(rows=[" ".join(FROM_PAYLOAD)])
    repository(script.home / "api")
    assert script() == " ".join(["web-01", *(SEGMENTS[name].example for name in FROM_PAYLOAD)])


@pytest.mark.parametrize("name", SEGMENTS)
def test_a_segment_reads_the_fields_that_the_catalogue_says(make, name):
    query = make(rows=[name]).text.split("query='")[1].split("\n'\n")[0]
    read = set(re.findall(r"(?<![\w\"])\.([a-z_]+(?:\.[a-z_]+)*)", query))
    assert read == {"workspace.current_dir", "cwd", *SEGMENTS[name].fields} | (
        {"session_id"} if "cache" in SEGMENTS[name].options else set()
    )


@pytest.mark.parametrize(
    ("capture", "shown"),
    [
        ("2.0.77-reply", "/srv/proj Sonnet 4.5 v2.0.77 44k/200k $0.10 10s"),
        ("2.1.153-reply", "/srv/proj Opus 4.7 (1M context) xhigh thinking v2.1.153 ctx 4% 44k/1M $0.05 4s"),
        ("2.1.358-start", "/srv/proj Opus 5.6 medium thinking v2.1.358 $0.00 0s"),
        ("2.1.358-git", "/srv/proj acme/api Opus 5.6 medium thinking v2.1.358 $0.00 0s"),
        ("2.1.358-linked-worktree", "/srv/wt-x wt wt-x Opus 5.6 medium thinking v2.1.358 $0.00 0s"),
        ("2.1.358-vim-normal", "/srv/proj Opus 5.6 medium thinking NORMAL v2.1.358 $0.00 2s"),
        ("2.1.358-reply", "/srv/proj Opus 5.6 medium thinking v2.1.358 ctx 11% 44k/1M $0.03 3s"),
        (
            "2.1.358-rename",
            '/srv/proj Opus 5.6 medium thinking año "q" 日本 🚀 a\\b v2.1.358 ctx 11% 44k/1M $0.03 5s',
        ),
    ],
)
def test_real_payloads(make_on_each_jq, capture, shown):
    names = [name for name in FROM_PAYLOAD if name not in ("folder", "project", "prompt_cache")]
    script = make_on_each_jq(rows=[" ".join(names)])
    assert script((PAYLOADS / f"{capture}.json").read_bytes()) == f"web-01 {shown}"


def test_fields_promised_at_startup_are_in_a_real_first_payload():
    payload = json.loads((PAYLOADS / "2.1.358-start.json").read_text())
    for path in AT_STARTUP:
        value = payload
        for key in path.split("."):
            value = value[key]
        assert value is not None, path


@pytest.mark.parametrize(
    ("used", "code", "shown"),
    [
        (0, 32, "░░░░░ 0%"),
        (69.4, 32, "███░░ 69%"),
        (69.5, 33, "████░ 70%"),
        (90, 31, "█████ 90%"),
        (130, 31, "█████ 130%"),
    ],
)
def test_a_gauge_fills_and_turns_yellow_then_red(make, used, code, shown):
    script = make("[segments.spend]\nbar = true\nbar_width = 5", rows=["spend"])
    line = script.raw({"rate_limits": {"spend_limit": {"used_percentage": used}}})
    assert line.endswith(f" \x1b[{code}mspend {shown}\x1b[0m")


@pytest.mark.parametrize("used", [None, "42", True, [], {}, -1, 101, 1776950400, 1e300])
def test_a_percentage_is_never_invented(make_on_each_jq, used):
    script = make_on_each_jq(rows=["context model"])
    assert script(script.payload(context_window={"used_percentage": used})) == "web-01 Opus"


def test_a_limit_goes_once_its_reset_is_past_and_a_countdown_when_switched_off(make):
    script = make("[segments.seven_day]\ncountdown = false", rows=["five_hour seven_day"])
    payload = script.payload()
    payload["rate_limits"]["five_hour"] = {"used_percentage": 100, "resets_at": 1_000_000}
    assert script(payload) == "web-01 7d 76%"


@pytest.mark.parametrize(
    ("cache", "shown"),
    [
        ({"warm": False, "caching_observed": True}, " cache cold"),
        ({"warm": False, "caching_observed": False}, ""),
        ({"warm": True, "caching_observed": True, "expires_at": 1_000_000}, " cache cold"),
        ({"warm": True}, " cache warm"),
        ({"caching_observed": True}, ""),
    ],
)
def test_the_prompt_cache_is_cold_only_if_caching_was_seen(make, cache, shown):
    assert make(rows=["prompt_cache"])({"prompt_cache": cache}) == f"web-01{shown}"


@pytest.mark.parametrize(
    ("count", "shown"), [(999, "999"), (999_499, "999k"), (999_500, "1M"), (1_250_000, "1.3M")]
)
def test_token_counts_are_rounded(make, count, shown):
    usage = {"input_tokens": count, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0}
    assert make(rows=["tokens"])({"context_window": {"current_usage": usage}}) == f"web-01 {shown}"


def test_a_merge_request_with_changes_requested_is_red(make):
    line = make(rows=["pr"]).raw({"pr": {"number": 7, "kind": "mr", "review_state": "changes_requested"}})
    assert line.endswith("\x1b[31mMR !7 changes requested\x1b[0m")


def test_a_pull_request_is_a_link_only_on_request_and_to_the_web(make):
    assert "\x1b]8" not in make(rows=["pr"]).raw()
    script = make("[segments.pr]\nlink = true", rows=["pr"])
    assert "\x1b]8;;https://example.com/acme/api/pull/42\aPR #42 approved\x1b]8;;\a" in script.raw()
    for url in ("file:///etc/passwd", "https://example.com/\a\x1b[2J"):
        assert "\x1b]8" not in script.raw({"pr": {"number": 1, "url": url}})


def test_verboo_has_its_own_name_and_no_version(make):
    script = make(rows=["model version"], agent=VERBOO)
    assert script(script.payload(version="99.0.0")) == "web-01 Opus"
    assert script(b"<>") == "web-01 verboo"


@pytest.mark.parametrize(
    ("directory", "shown"),
    [
        ("{home}", "~ ~"),
        ("{home}/a/b", "~/a/b b"),
        ("{home}x", "{home}x homex"),
        ("/", "/ /"),
        ("/a/", "/a/ a"),
    ],
)
def test_the_home_is_a_tilde(make, directory, shown):
    script = make(rows=["dir folder"])
    assert script({"cwd": directory.format(home=script.home)}) == "web-01 " + shown.format(home=script.home)


@pytest.mark.parametrize(("below", "shown"), [("", "~ ~"), ("/api/gone", "~/api/gone gone")])
def test_a_home_behind_a_link_is_a_tilde(make, tmp_path, below, shown):
    script = make(rows=["dir folder"])
    (tmp_path / "link").symlink_to(tmp_path)
    assert script({"cwd": f"{script.home}{below}"}, HOME=tmp_path / "link/home") == f"web-01 {shown}"


def test_a_limit_that_is_a_timestamp_is_hidden(make):
    payload = {"rate_limits": {"five_hour": {"used_percentage": 1776950400}}}
    assert make(rows=["five_hour"])(payload) == "web-01"


def test_the_clock_is_local_time(make_on_each_jq):
    script = make_on_each_jq('[segments.clock]\nformat = "%a \'%H:%M\\""', rows=["clock"])
    before = datetime.now(UTC)
    line = script(TZ="XXX-5:30")
    moments = (moment + timedelta(hours=5, minutes=30) for moment in (before, datetime.now(UTC)))
    assert line in {moment.strftime("web-01 %a '%H:%M\"") for moment in moments}


def test_the_user_comes_from_the_system_and_root_is_red(make):
    line = make(rows=["user"]).raw(USER="someone-else")
    name = subprocess.check_output(["id", "-un"], text=True).strip()
    assert line.endswith("\x1b[31mroot\x1b[0m" if os.geteuid() == 0 else f" {name}")


def test_load_memory_and_disk_match_the_machine(make):
    script = make(rows=["load memory disk"])
    script.path.write_text(script.text.replace("/sys/fs/cgroup", "/no-cgroup"))
    load_before = os.getloadavg()[0]
    script.stretch_time_limits()
    load, memory, disk = map(
        float, re.fullmatch(r"web-01 load (\S+) mem (\d+)% disk (\d+)%", script()).groups()
    )
    kilobytes = dict(re.findall(r"(\w+): +(\d+)", Path("/proc/meminfo").read_text()))
    space = shutil.disk_usage(script.home)
    assert min(abs(load - each) for each in (load_before, os.getloadavg()[0])) < 0.02
    assert memory == pytest.approx(
        100 - 100 * int(kilobytes["MemAvailable"]) / int(kilobytes["MemTotal"]), abs=8
    )
    assert disk == pytest.approx(100 * space.used / (space.used + space.free), abs=2)


V1 = ("limit_in_bytes", "usage_in_bytes", "total_inactive_file")
V2 = ("max", "current", "inactive_file")


@pytest.mark.parametrize(
    ("membership", "names", "groups", "shown"),
    [
        ("0::/", V2, {"": (1000, 700, 100)}, 60),
        ("0::/", V2, {"": ("max", 700, 100)}, 25),
        ("0::/", V2, {"": (10**12, 700, 100)}, 25),
        ("0::/a/b/c", V2, {"a": (1000, 900, 0), "a/b": (500, 100, 0), "a/b/c": ("max", 100, 0)}, 90),
        ("5:cpu:/\n4:memory:/docker/3f9c\n0::/", V1, {"memory": (1000, 500, 100)}, 40),
        ("4:memory:/", V1, {"memory": (9223372036854771712, 500, 100)}, 25),
    ],
)
def test_memory_is_that_of_the_fullest_cgroup_with_a_limit(make, tmp_path, membership, names, groups, shown):
    script = make(rows=["memory"])
    script.path.write_text(re.sub("/(proc|sys)/", rf"{tmp_path}/\1/", script.text))
    write(tmp_path / "proc/meminfo", "MemTotal: 4000 kB\nMemAvailable: 3000 kB\n")
    write(tmp_path / "proc/self/cgroup", f"{membership}\n")
    for place, (limit, usage, cache) in groups.items():
        files = {names[0]: limit, names[1]: usage, "stat": f"anon 1\n{names[2]} {cache}"}
        for name, content in files.items():
            write(tmp_path / "sys/fs/cgroup" / place / f"memory.{name}", f"{content}\n")
    assert script() == f"web-01 mem {shown}%"


@pytest.mark.parametrize(
    ("sysctl", "shown"),
    [
        ('case $2 in vm.loadavg) echo "{ 1.52 1.40 1.31 }" ;; *) echo 64 ;; esac', " load 1.52 mem 36%"),
        ("exit 1", ""),
    ],
)
def test_without_proc_they_ask_sysctl_or_vanish(make, sysctl, shown):
    script = make(rows=["load memory"])
    script.path.write_text(script.text.replace("/proc/", "/no-proc/"))
    stand_in(script, "sysctl", sysctl)
    assert script() == f"web-01{shown}"


def test_tmux_names_the_session(make, tmp_path_factory):
    socket = tmp_path_factory.mktemp("t") / "s"
    tmux = [need_program("tmux"), "-f", os.devnull, "-S", socket]
    script = make(rows=["tmux"])
    script.stretch_time_limits()
    subprocess.run([*tmux, "new-session", "-d", "-s", "work", "sleep", "60"], check=True)
    try:
        assert script(TMUX=f"{socket},1,0", TMUX_PANE="%0") == "web-01 tmux work"
        assert script() == "web-01"
    finally:
        subprocess.run([*tmux, "kill-server"], check=True)


def test_options_on_a_built_in(make):
    options = 'color = "#102030"\nprefix = "["\nsuffix = "]"\nmax_width = 7'
    line = make(
        f'[segments.session]\n{options}\n[segments.context]\nprefix = ""', rows=["context session"]
    ).raw()
    assert plain(line) == "web-01 43% [fix th…]"
    assert "\x1b[38;2;16;32;48m[fix" in line


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("new.word", " <yes>"),
        ("new.off", " <false>"),
        ("new.number", " <2>"),
        ("new.list.1", " <b>"),
        ("new.7", " <seven>"),
        ("new.list", ""),
        ("new.nothing", ""),
        ("new.word.deeper", ""),
    ],
)
def test_a_field_segment_shows_any_scalar(make_on_each_jq, path, shown):
    script = make_on_each_jq(f'[segments.x]\nfield = "{path}"\nprefix = "<"\nsuffix = ">"', rows=["x"])
    new = {"word": "yes", "off": False, "number": 2.0, "list": ["a", "b"], "7": "seven", "nothing": None}
    assert script({"new": new}) == f"web-01{shown}"


def test_a_users_segment_may_have_a_name_that_the_script_uses(make):
    toml = 'badge = "PROD"\n[segments.badge]\ntext = "mine"\n[segments.label]\nfield = "model.id"'
    assert make(toml, rows=["badge label"])() == "web-01 PROD mine claude-opus-5-6"
