"""Homes and files that cannot be written safely: a refusal that names the cause, and no change."""

import pytest

from tests.support.results import OWN_SCRIPT, OWN_SETTINGS, SCRIPT, SETTINGS, report, snapshot, write

HOME = "/home/ann"


@pytest.fixture
def machine(lab):
    """Its home is a small file system of its own."""
    machine = lab.machine("web-01", login="ann")
    machine.as_root(f"mount -t tmpfs -o size=256k,uid=ann,mode=755 home {HOME}")
    machine.run(f"mkdir .claude; cat >{SCRIPT}; chmod 755 {SCRIPT}", input=OWN_SCRIPT)
    machine.run(f"cat >{SETTINGS}", input=OWN_SETTINGS)
    return machine


def in_home(machine, command):
    machine.as_root(f"cd {HOME} && {command}")


FILL = "{ cat /dev/zero >filler; true; }"
NIX = f"mkdir /store && mv {SETTINGS} /store && chmod 444 /store/settings.json && chown ann /store/*"


@pytest.mark.root
@pytest.mark.parametrize(
    ("harm", "cure", "check", "words"),
    [
        (FILL, "rm filler", "write", "No space left on device | free some space"),
        (f"{FILL} && truncate -s -8K filler", "rm filler", "write", "No space left on device"),
        ("mount -o remount,ro .", "mount -o remount,rw .", "write", "is read-only"),
        ("mount -o remount,noexec .", "mount -o remount,exec .", "executable", "noexec"),
        (f"chmod 444 {SETTINGS}", f"chmod 644 {SETTINGS}", "write", "is read-only"),
        (f"chown root {SETTINGS}", f"chown ann {SETTINGS}", "write", "belongs to another account (uid 0)"),
        (f"chgrp root {SETTINGS}", f"chgrp ann {SETTINGS}", "write", "would lose its group"),
        (f"chmod 0 {SETTINGS}", f"chmod 644 {SETTINGS}", "settings", "cannot be read: permission denied"),
        ("chmod 0 .claude", "chmod 755 .claude", "script", "not a directory that can be entered"),
        (f"mount --bind {SETTINGS} {SETTINGS}", f"umount {SETTINGS}", "write", "is a mount point"),
        (
            f"{NIX} && ln -s /store/settings.json .claude",
            f"rm {SETTINGS} && mv /store/settings.json .claude && chmod 644 {SETTINGS}",
            "write",
            "leads to /store/settings.json, which is read-only",
        ),
    ],
    ids=[
        "full",
        "nearly-full",
        "ro",
        "noexec",
        "ro-file",
        "owner",
        "group",
        "unreadable",
        "closed",
        "bind",
        "nix",
    ],
)
def test_it_is_refused_and_once_mended_all_is_well(lab, machine, harm, cure, check, words):
    originals = snapshot(machine.home / ".claude")
    in_home(machine, harm)
    before = snapshot(machine.home)

    result = report(lab, "deploy")

    assert (result.verdict, result.checks("error")) == (("failed", 1), {check})
    assert words in result.said(check)
    assert snapshot(machine.home) == before
    in_home(machine, cure)
    assert report(lab, "deploy").status == "changed"
    assert report(lab, "remove", "web-01").status == "changed"
    assert snapshot(machine.home / ".claude") == originals


@pytest.mark.root
def test_read_only_settings_that_already_hold_the_line_are_no_obstacle(lab, machine):
    in_home(machine, f"chmod 444 {SETTINGS}")
    member = report(lab, "deploy").said("write").partition("or set ")[2].partition(" where that")[0]

    (machine.home / SETTINGS).write_text(f"{{{member}}}")

    assert report(lab, "deploy").actions == [("update", f"~/{SCRIPT}")]


@pytest.mark.root
def test_verify_finds_a_noexec_mount(lab, machine):
    report(lab, "deploy")
    in_home(machine, "mount -o remount,noexec .")

    assert "noexec" in report(lab, "verify").said("executable")


@pytest.mark.root
def test_root_keeps_the_owner_of_the_settings(lab):
    machine = lab.machine("web-01")
    write(machine.home / SETTINGS, "{}", 0o640)
    machine.as_root(f"chown 1234:2345 ~/{SETTINGS}")

    assert report(lab, "deploy").status == "changed"

    assert machine.as_root(f"stat -c '%u:%g %a' ~/{SETTINGS}").stdout == "1234:2345 640\n"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (f"ln -s gone.json {SETTINGS}", "gone.json, which does not exist"),
        (f"ln -s settings.json {SETTINGS}", "leads round in a circle"),
        (f"echo {{}} >other; ln other {SETTINGS}", "has hard links"),
        (f"mkdir {SETTINGS}", "not a regular file"),
        (f"mkfifo {SETTINGS}", "not a regular file"),
        (f"mkdir {SCRIPT}", "not a regular file"),
        (f"ln -s .. {SCRIPT}", "not a regular file"),
        ("rmdir .claude; touch .claude", "not a directory"),
    ],
    ids=range(8),
)
def test_something_odd_in_a_files_place_is_refused(lab, web, command, words):
    assert web.run(f"mkdir .claude; {command}").returncode == 0
    before = sorted(web.run("ls -ld .claude .claude/* *").stdout.splitlines())

    result = report(lab, "deploy")

    assert result.verdict == ("failed", 1)
    assert words in result.text
    assert sorted(web.run("ls -ld .claude .claude/* *").stdout.splitlines()) == before
    assert not (web.home / ".local").exists()


@pytest.mark.parametrize(
    ("member", "words"),
    [
        ('"statusLine": {"command": "%s"}' % ("x" * 4_500_000), "past 4 MB, its limit"),
        ('"deep": ' + "[" * 990 + "]" * 990, "more than 500 levels deep, fleet's limit"),
        ('"deep": ' + "[" * 500 + "]" * 500, "more than 500 levels deep, fleet's limit"),
    ],
    ids=["large statusLine", "990 deep", "501 deep"],
)
def test_settings_past_a_limit_are_refused_before_anything_is_written(lab, web, member, words):
    write(web.home / SETTINGS, f"{{{member}}}")
    before = snapshot(web.home, times=True)

    for command in "diff", "deploy":
        result = report(lab, command)
        assert (result.status, words in result.findings[0]["message"]) == ("failed", True)

    assert snapshot(web.home, times=True) == before


def test_settings_at_the_limit_of_depth_go_through_every_command(lab, web):
    deep = "[" * 498 + "]" * 498
    write(web.home / SETTINGS, f'{{"deep": [{deep}], "statusLine": {{"command": "x", "deep": {deep}}}}}')

    commands = ["diff"], ["deploy"], ["verify"], ["remove", "web-01"]

    assert [report(lab, *each).status for each in commands] == ["missing", "changed", "ok", "changed"]


def test_hosts_with_large_settings_take_turns_and_all_get_done(lab):
    for number in range(4):
        write(lab.host(f"web-0{number}").home / SETTINGS, '{"large": "%s"}' % ("x" * 1_500_000))

    assert lab.fleet("deploy", "--json").json["summary"]["changed"] == 4
