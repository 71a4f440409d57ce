import json
import re

import pytest

from tests.support.results import (
    OWN_SCRIPT,
    OWN_SETTINGS,
    SCRIPT,
    SETTINGS,
    STATE,
    STATE_DIR,
    backups,
    edit_settings,
    give_own_files,
    report,
    snapshot,
    status_line,
    write,
)

OURS = {"type": "command", "command": "~/.claude/statusline.sh"}


def test_three_hosts_get_their_own_line_over_one_login_each(lab):
    hosts = [lab.host(name, sshd_config="MaxSessions 1") for name in ("web-01", "web-02", "db-01")]

    run = lab.fleet("deploy")

    assert run.code == 0
    rows = [line for line in run.out.splitlines() if not line.startswith(" ")]
    assert rows == [
        "web-01  changed  web-01 ~ Opus",
        "web-02  changed  web-02 ~ Opus",
        "db-01   changed  db-01 ~ Opus",
        "",
        f"note: {lab.directory}/inventory.lock now holds these colours; keep it with the inventory [color]",
        "3 hosts: 3 changed",
    ]
    assert [host.logins for host in hosts] == [1, 1, 1]
    for host, color in zip(hosts, (36, 31, 35), strict=True):
        line = host.run(status_line(host.home)["command"], input="{}\n").stdout
        assert re.search(rf"\x1b\[(\d+;)*{color}(;\d+)*m{host.name}", line)


def test_a_first_deploy_leaves_the_script_the_settings_and_a_private_state(lab, web):
    result = report(lab, "deploy")

    assert result.verdict == ("changed", 0)
    assert result.actions == [("create", f"~/{SCRIPT}"), ("create", f"~/{SETTINGS}")]
    assert result.lines == {"claude": "web-01 ~ Opus"}
    assert {name: about[1] for name, about in snapshot(web.home).items()} == {
        SCRIPT: 0o755,
        SETTINGS: 0o600,
        STATE: 0o600,
    }
    assert (web.home / STATE_DIR).stat().st_mode & 0o777 == 0o700
    assert status_line(web.home) == OURS
    state = json.loads((web.home / STATE).read_text())
    assert (state["format"], state["name"], state["clients"]) == (3, "web-01", {"claude": "2.1.358"})


@pytest.mark.parametrize("command", [["deploy"], ["deploy", "--dry-run"], ["diff"], ["verify"]], ids=" ".join)
def test_on_a_deployed_host_nothing_is_written(lab, deployed, command):
    before = snapshot(deployed.home, times=True)

    result = report(lab, *command)

    assert (result.verdict, result.changes) == (("ok", 0), [])
    assert snapshot(deployed.home, times=True) == before


def test_someones_script_and_status_line_are_saved_and_the_other_settings_keep_every_byte(lab, web):
    give_own_files(web.home)

    result = report(lab, "deploy")

    saved = [(web.home / change["backup"][2:]).read_text() for change in result.changes]
    assert saved == [OWN_SCRIPT, OWN_SETTINGS]
    assert all(change["backup"] in result.said("drift") for change in result.changes)
    before, _, after = OWN_SETTINGS.partition('{"type":"command", "command":"echo mine"}')
    text = (web.home / SETTINGS).read_text()
    assert json.loads(text.removeprefix(before).removesuffix(after)) == OURS
    assert (web.home / SETTINGS).stat().st_mode & 0o777 == 0o640
    assert "s3cret" not in result.text


def test_fleets_own_script_is_replaced_without_a_backup(lab, deployed):
    lab.inventory('[hosts.web-01]\nbadge = "PROD"')

    result = report(lab, "deploy")

    assert result.actions == [("update", f"~/{SCRIPT}")]
    assert result.lines["claude"].split() == ["web-01", "PROD", "~", "Opus"]
    assert backups(deployed.home) == []


def test_settings_that_the_client_laid_out_anew_are_not_drift(lab, deployed):
    edit_settings(deployed.home, model="opus")
    assert report(lab, "diff").verdict == ("ok", 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"a": 1,\n}', "line 2, column 1"), (" " * (8 * 2**20 + 1), "larger than 8 MB")],
    ids=["invalid", "huge"],
)
def test_settings_that_cannot_be_merged_are_refused_and_nothing_changes(lab, web, text, cause):
    write(web.home / SETTINGS, text)
    before = snapshot(web.home, times=True)

    result = report(lab, "deploy")

    assert result.verdict == ("failed", 1)
    assert cause in result.said("settings")
    assert snapshot(web.home, times=True) == before


def test_settings_of_the_largest_size_with_bytes_that_are_not_utf8_survive(lab, web):
    text = b'{"a": "\xff\xfe\'$(x)' + b"x" * (8 * 2**20 - 200) + b'"}'
    write(web.home / SETTINGS, text)

    assert report(lab, "deploy").status == "changed"
    assert report(lab, "remove", "web-01").status == "changed"
    assert (web.home / SETTINGS).read_bytes() == text


def test_a_script_that_fails_the_degradation_test_never_goes_live(lab, deployed):
    write(lab.directory / "templates/statusline.sh.j2", "#!/usr/bin/env bash\necho web-01 Opus; jq .model\n")
    before = snapshot(deployed.home)

    result = report(lab, "deploy")

    assert (result.verdict, result.lines, result.changes) == (("failed", 1), {}, [])
    assert "given {}, the new ~/.claude/statusline.sh shows a value as null" in result.said("degradation")
    assert snapshot(deployed.home) == before


def test_a_badge_that_says_null_is_no_null_value(lab, web):
    lab.inventory('[hosts.web-01]\nbadge = "null"')
    assert report(lab, "deploy").status == "changed"


def test_a_project_that_holds_the_home_is_tested_by_its_own_layout(lab, web):
    lab.inventory('[hosts.web-01.projects."~/"]\nlayout = "minimal"')
    assert report(lab, "deploy").lines == {"claude": "web-01 ~"}


def test_the_other_keys_follow_from_the_layout_and_verboo_gets_only_those_that_it_knows(lab, web):
    lab.inventory(
        '[hosts.web-01]\nagents = ["claude", "verboo"]\npadding = 2\nlayout = "mine"\n'
        '[layouts.mine]\nrows = ["host vim clock"]'
    )

    assert set(report(lab, "deploy").lines) == {"claude", "verboo"}

    assert status_line(web.home) == OURS | {"padding": 2, "refreshInterval": 30, "hideVimModeIndicator": True}
    assert status_line(web.home, ".verboo") == OURS | {"command": "~/.verboo/statusline.sh", "padding": 2}


def test_the_agents_variable_chooses_the_directory(lab):
    host = lab.host("web-01", env={"CLAUDE_CONFIG_DIR": lab.directory / "elsewhere"})

    assert report(lab, "deploy").status == "changed"

    assert status_line(lab.directory, "elsewhere")["command"] == f"{lab.directory}/elsewhere/statusline.sh"
    assert not (host.home / ".claude").exists()


def test_a_directory_name_full_of_shell_syntax_stays_a_name(lab, web):
    folder = "it's $(touch pwned) `x` * é"
    lab.inventory(f"[hosts.web-01]\nconfig_dir.claude = {json.dumps('~/' + folder)}")

    assert report(lab, "deploy").status == "changed"
    assert report(lab, "verify").status == "ok"

    assert sorted(snapshot(web.home)) == [STATE, f"{folder}/settings.json", f"{folder}/statusline.sh"]


def test_an_agent_or_directory_that_the_inventory_drops_is_undone_by_the_next_deploy(lab, web):
    give_own_files(web.home)
    before = snapshot(web.home / ".claude")
    lab.inventory(
        '[hosts.web-01]\nagents = ["claude", "verboo"]\nconfig_dir.claude = ["~/.claude", "~/work"]'
    )
    assert len(report(lab, "deploy").changes) == 6
    lab.inventory('[hosts.web-01]\nconfig_dir.claude = "~/work"')

    assert report(lab, "diff").verdict == ("outdated", 3)
    assert report(lab, "deploy").status == "changed"

    assert snapshot(web.home / ".claude") == before
    assert snapshot(web.home / ".verboo") == {}
    assert report(lab, "diff").status == "ok"


def test_a_new_script_name_replaces_the_old_one(lab, deployed):
    lab.inventory('[hosts.web-01]\nscript = "line.sh"')

    actions = report(lab, "deploy").actions

    assert actions == [
        ("create", "~/.claude/line.sh"),
        ("update", f"~/{SETTINGS}"),
        ("delete", f"~/{SCRIPT}"),
    ]


def test_one_directory_under_a_new_spelling_is_not_undone(lab, web):
    give_own_files(web.home)
    before = snapshot(web.home / ".claude")
    report(lab, "deploy")
    (web.home / "alias").symlink_to(".claude")
    lab.inventory('[hosts.web-01]\nconfig_dir.claude = "~/alias"')

    assert report(lab, "deploy").actions == [("update", "~/alias/settings.json")]
    assert report(lab, "verify").status == "ok"
    report(lab, "remove", "web-01")

    assert snapshot(web.home / ".claude") == before


def test_two_directories_that_share_their_settings_are_refused(lab, web):
    give_own_files(web.home)
    (web.home / "work").mkdir()
    (web.home / "work/settings.json").symlink_to(f"../{SETTINGS}")
    lab.inventory('[hosts.web-01]\nconfig_dir.claude = ["~/.claude", "~/work"]')

    assert "are one file" in report(lab, "deploy").said("settings")


def test_settings_that_would_grow_past_the_limit_are_refused(lab, web):
    write(web.home / SETTINGS, "{}".ljust(8 * 2**20 - 10))
    assert "would grow past 8 MB" in report(lab, "deploy").said("write")
