"""Hosts that are off, several accounts on a machine, and output that fits a screen."""

from pathlib import Path

import pytest

from fleet.errors import InputError
from fleet.inventory.load import parse
from tests.support.results import OWN_SCRIPT, SCRIPT, give_own_files, report, write


@pytest.mark.parametrize("transport", ["fabric", "openssh"])
def test_an_optional_host_that_is_off_fails_nothing_and_is_no_canary(lab, transport):
    off, broken, _ = lab.host("laptop"), lab.host("web-01"), lab.host("web-02")
    lab.inventory(f'[hosts.laptop]\noptional = true\ntransport = "{transport}"\n[hosts."web-[01:02]"]')
    off.stop()
    write(broken.home / ".claude/settings.json", "not json")

    def statuses(*options):
        run = lab.fleet("deploy", "--json", *options)
        return run.code, [host["status"] for host in run.json["hosts"]]

    assert statuses("--canary", 1) == (1, ["unreachable", "failed", "skipped"])
    assert statuses("--max-fail", 1, "--exclude", "web-01") == (0, ["unreachable", "changed"])
    quiet = lab.fleet("diff", "-q", "--exclude", "web-01")
    assert (quiet.code, quiet.out) == (0, "")
    assert "connection refused (optional)" in lab.fleet("diff", "laptop").out
    for command in ("pull", "capture"):
        run = lab.fleet(command, "laptop")
        assert run.code == 1
        assert "connection refused" in run.out + run.err


@pytest.mark.parametrize("transport", ["fabric", "openssh"])
def test_only_the_hosts_own_silence_is_excused(lab, transport):
    jump, host = lab.host("jump"), lab.host("laptop")
    lab.inventory(f'[hosts.laptop]\noptional = true\ntransport = "{transport}"\njump = "jump"')
    known = lab.known_hosts.read_text()

    lab.known_hosts.write_text(known.replace(host.host_key, jump.host_key))
    assert report(lab, "diff").verdict == ("unreachable", 1)
    lab.known_hosts.write_text(known)
    host.stop()
    assert report(lab, "diff").verdict == ("unreachable", 0)
    jump.stop()
    assert report(lab, "diff").verdict == ("unreachable", 1)


ACCOUNTS = """
[defaults]
color = "distinct"
[groups.box]
address = "box"
label = "box"
[hosts.ops]
groups = ["box"]
[hosts.ci]
groups = ["box"]
"""


@pytest.mark.parametrize("more", ["", "color = 208"])
def test_accounts_on_one_machine_show_one_name_in_one_colour(lab, more):
    ops, ci = parse(ACCOUNTS + more, Path("inventory.toml")).hosts

    assert (ops.label, ops.color) == (ci.label, ci.color)
    assert not more or ops.color.name == "208"
    lab.inventory(ACCOUNTS + more)
    assert lab.fleet("hosts", "-q").out == ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{ACCOUNTS}port = 2222", "would both show as"),
        (ACCOUNTS.replace('"distinct"', '"red"') + "color = 208", "have two colours"),
        ('[defaults]\nshared_home = "a"\n[hosts.n1]\n[hosts.n2]\nagents = "verboo"', "differ in agents"),
        ('[defaults]\nshared_home = "a"\n[hosts.n1]\n[hosts.n2]\nwrap = "existing"', "differ in wrap"),
        ('[defaults]\nshared_home = "a"\n[hosts.n1]\n[hosts.n2]\nhostname = "n1"', "both have the hostname"),
        ('[hosts.n1]\nhostname = "10.0.0.1"', "address"),
        ("[hosts.n1]\nwrap = true", "names no line to wrap"),
        ('[hosts.n1]\nwrap.file = "gone.sh"', "gone.sh cannot be read"),
    ],
    ids=range(8),
)
def test_what_cannot_be_shared_is_a_mistake(text, words):
    with pytest.raises(InputError, match=words):
        parse(text, Path("inventory.toml"))


def test_the_first_diff_of_four_hosts_with_scripts_of_their_own_fits_a_screen(lab):
    for number in range(4):
        host = lab.host(f"web-0{number}")
        give_own_files(host.home)
        write(host.home / SCRIPT, OWN_SCRIPT + f"touch ~/ran # {number}\n" * 300, 0o755)

    text = lab.fleet("diff").out

    assert len(text.splitlines()) < 50
    assert "after:  web-03 ~ Opus\n" in text
    assert not (host.home / "ran").exists()
    assert "touch ~/ran # 3" in lab.fleet("diff", "-v").out


def test_diff_deploy_and_rollback_say_the_same_change_in_words(lab):
    host = lab.host("web-01")
    mine = '[hosts.web-01]\nbadge = "{}"\nlayout = "mine"\n[layouts.mine]\nrows = ["{}"]\n'
    mine += '[segments.x]\ncommand = "touch ~/ran"'
    lab.inventory(mine.format("STAGING", "host dir"))
    report(lab, "deploy")
    lab.inventory(mine.format("PROD", "host model x"))
    words = 'badge STAGING -> PROD, rows ["host dir"] -> ["host model x"]'

    text = lab.fleet("diff").out

    assert f"the inventory has changed: {words}\n" in text
    assert "before: web-01 STAGING ~\n        after:  web-01 PROD Opus <x>\n" in text
    assert ("look_host" in text, (host.home / "ran").exists()) == (False, False)
    assert f"changed the status line: {words}" in lab.fleet("deploy").out
    assert "rolled back the status line\n" in lab.fleet("rollback", "web-01").out


def test_of_a_script_that_is_also_outdated_only_the_hand_edit_is_shown(lab):
    host = lab.host("web-01")
    report(lab, "deploy")
    with (host.home / SCRIPT).open("a") as script:
        script.write("echo extra\n")
    lab.inventory('[hosts.web-01]\nlayout = "compact"')

    text = lab.fleet("diff").out

    assert [line for line in text.splitlines() if line.startswith(("+", "-"))] == ["-echo extra"]


@pytest.mark.parametrize("transport", ["fabric", "openssh"])
def test_hosts_behind_a_dead_jump_host_share_one_message_and_hint(lab, transport):
    for name in "jump", "web-01", "web-02", "web-03":
        lab.host(name)
    lab.inventory(f'[hosts."web-[01:03]"]\njump = "jump"\ntransport = "{transport}"')
    lab.hosts["jump"].stop()

    text = lab.fleet("diff").out

    assert (text.count("jump host jump"), text.count("hint:")) == (1, 1)
    assert "web-03  unreachable  as for web-01\n" in text


def test_preview_shows_each_member_of_a_shared_home(lab):
    lab.inventory(
        '[defaults]\nshared_home = "nfs"\nlayout = "minimal"\n[hosts.n1]\nbadge = "PROD"\n[hosts.n2]'
    )

    previews = lab.fleet("preview", "--json").json["previews"]

    assert [each["lines"] for each in previews] == [["n1 PROD api"], ["n2 api"]]
