import json
import shutil

import pytest

from tests.support.results import (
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


def deploy_badge(lab, badge, more=""):
    lab.inventory(f'[hosts.web-01]\nbadge = "{badge}"\n{more}')
    assert report(lab, "deploy").status == "changed"


def link_to_dotfiles(home):
    write(home / "dotfiles/line.sh", "#!/bin/sh\necho dotfiles\n", 0o755)
    write(home / "dotfiles/settings.json", '{"a": 1}', 0o664)
    (home / ".claude").mkdir()
    (home / "hop").symlink_to(home / "dotfiles/settings.json")
    (home / SETTINGS).symlink_to("../hop")
    (home / SCRIPT).symlink_to("../dotfiles/line.sh")


def without_state(home):
    return {
        name: about for name, about in snapshot(home).items() if not name.startswith(f"{STATE_DIR}/backups")
    }


@pytest.mark.parametrize("command", ["remove", "rollback"])
@pytest.mark.parametrize(
    "prepare",
    [
        lambda home: None,
        give_own_files,
        link_to_dotfiles,
        lambda home: write(home / SETTINGS, ""),
        lambda home: write(home / SETTINGS, "\ufeff{ }\r\n"),
        lambda home: write(home / SCRIPT, b"\x7fELF\0\xff\0", 0o500),
    ],
    ids=["nothing", "own files", "links", "empty", "bom", "binary"],
)
def test_undoing_a_first_deploy_leaves_the_home_as_it_was(lab, web, prepare, command):
    prepare(web.home)
    before = snapshot(web.home)
    assert report(lab, "deploy").status == "changed"

    assert report(lab, command, "web-01").verdict == ("changed", 0)

    left = without_state(web.home)
    assert (bool(left.pop(STATE, None)), left) == (command == "rollback", before)
    assert report(lab, command, "--all").verdict == ("ok", 0)
    assert report(lab, "diff").status == "missing"
    report(lab, "remove", "web-01")
    assert without_state(web.home) == before


def test_links_to_the_settings_are_kept_and_a_link_to_a_script_is_not_written_through(lab, web):
    link_to_dotfiles(web.home)

    report(lab, "deploy")

    assert (web.home / SETTINGS).is_symlink()
    assert (web.home / "hop").is_symlink()
    assert "statusLine" in (web.home / "dotfiles/settings.json").read_text()
    assert (web.home / "dotfiles/settings.json").stat().st_mode & 0o777 == 0o664
    assert not (web.home / SCRIPT).is_symlink()
    assert (web.home / "dotfiles/line.sh").read_text() == "#!/bin/sh\necho dotfiles\n"


def test_rollback_goes_back_one_changing_deploy_and_no_further(lab, web):
    deploy_badge(lab, "ONE")
    deploy_badge(lab, "TWO", "padding = 1")
    second = snapshot(web.home / ".claude")
    deploy_badge(lab, "THREE", "padding = 1")
    assert report(lab, "deploy").status == "ok"

    assert report(lab, "rollback", "web-01").actions == [("update", f"~/{SCRIPT}")]
    assert report(lab, "rollback", "web-01").verdict == ("ok", 0)

    assert snapshot(web.home / ".claude") == second
    assert report(lab, "verify").status == "outdated"
    assert backups(web.home) == []


def test_rollback_brings_back_a_hand_edit_that_a_deploy_replaced(lab, deployed):
    write(deployed.home / SCRIPT, "#!/bin/sh\necho edited\n", 0o755)
    report(lab, "deploy")

    assert "had drifted before that deploy" in report(lab, "rollback", "web-01").said("drift")

    assert (deployed.home / SCRIPT).read_text() == "#!/bin/sh\necho edited\n"
    assert report(lab, "diff").status == "drifted"


def test_rollback_brings_back_an_agent_that_a_deploy_dropped(lab, web):
    deploy_badge(lab, "A", 'agents = ["claude", "verboo"]')
    both = snapshot(web.home / ".verboo")
    deploy_badge(lab, "A")

    report(lab, "rollback", "web-01")
    assert snapshot(web.home / ".verboo") == both
    report(lab, "remove", "web-01")
    assert snapshot(web.home) == {}


def test_remove_keeps_what_the_client_saved_meanwhile_and_clears_state_and_caches(lab, deployed):
    edit_settings(deployed.home, permissions={"allow": ["Read"]}, theme="dark")
    write(deployed.home / STATE_DIR / "cache/entry", "x")

    report(lab, "remove", "web-01")

    assert list(snapshot(deployed.home)) == [SETTINGS]
    kept = {"permissions": {"allow": ["Read"]}, "theme": "dark"}
    assert (deployed.home / SETTINGS).read_text() == json.dumps(kept, indent=2) + "\n"


@pytest.mark.parametrize("command", ["remove", "rollback"])
def test_undoing_saves_a_hand_edit_and_leaves_a_status_line_that_is_no_longer_fleets(lab, deployed, command):
    write(deployed.home / SCRIPT, "edited", 0o755)
    edit_settings(deployed.home, statusLine={"type": "command", "command": "other"})

    result = report(lab, command, "web-01")

    assert (deployed.home / result.changes[0]["backup"][2:]).read_text() == "edited"
    assert "no longer fleet's" in result.said("settings")
    assert status_line(deployed.home)["command"] == "other"


def test_remove_touches_nothing_when_the_backup_that_it_needs_is_gone(lab, web):
    give_own_files(web.home)
    report(lab, "deploy")
    shutil.rmtree(web.home / STATE_DIR / "backups")
    before = snapshot(web.home, times=True)

    result = report(lab, "remove", "web-01")

    assert result.verdict == ("failed", 1)
    assert "is gone or was changed" in result.said("state")
    assert snapshot(web.home, times=True) == before


@pytest.mark.parametrize("command", ["remove", "rollback"])
@pytest.mark.parametrize("arguments", [[], ["--all", "web-01"]], ids=["neither", "both"])
def test_undoing_needs_targets_or_all(lab, web, command, arguments):
    run = lab.fleet(command, *arguments)

    assert (run.code, web.logins) == (2, 0)
    assert "--all" in run.err


def test_remove_warns_of_a_command_that_wraps_the_script_that_it_deletes(lab, deployed):
    edit_settings(deployed.home, statusLine={"type": "command", "command": f"bash ~/{SCRIPT} | tee log"})
    assert f"~/{SCRIPT} stays, since statusLine" in report(lab, "remove", "web-01").said("settings")


def test_settings_files_that_were_joined_by_a_link_keep_the_original_of_the_real_one(lab, web):
    give_own_files(web.home)
    before = snapshot(web.home / ".claude")
    deploy_badge(lab, "A", 'config_dir.claude = ["~/.claude", "~/work"]')
    (web.home / "work/settings.json").unlink()
    (web.home / "work/settings.json").symlink_to(f"../{SETTINGS}")
    deploy_badge(lab, "A", 'config_dir.claude = "~/work"')

    report(lab, "remove", "web-01")

    assert snapshot(web.home / ".claude") == before


def test_a_file_that_fleet_gave_back_cannot_stop_a_remove(lab, web):
    deploy_badge(lab, "A", 'agents = ["claude", "verboo"]')
    deploy_badge(lab, "A")
    write(web.home / ".verboo/settings.json", "not json")

    assert report(lab, "remove", "web-01").status == "changed"


def test_without_its_state_remove_does_not_call_a_host_clean_whose_settings_it_cannot_read(lab, deployed):
    (deployed.home / STATE).unlink()
    write(deployed.home / SETTINGS, "{,")
    lab.inventory("[hosts.web-01]")

    result = report(lab, "remove", "--forget", "web-01")

    assert (result.status, "not valid JSON" in result.said("settings")) == ("failed", True)
    assert "web-01" in lab.inventory_path.read_text()


def test_two_config_directories_may_share_their_skills_and_themes_by_links(lab, web):
    web.run("mkdir -p .claude/skills .claude/themes work; ln -s ../.claude/skills ../.claude/themes work")
    before = snapshot(web.home)

    deploy_badge(lab, "A", 'config_dir.claude = ["~/.claude", "~/work"]\nremind = true\nframe = true')

    assert (report(lab, "verify").verdict, report(lab, "diff").status) == (("ok", 0), "ok")
    assert status_line(web.home, "work")["command"] == "~/work/statusline.sh"
    edit_settings(web.home, theme="light")
    assert "need different contents" in report(lab, "deploy").said("frame")
    edit_settings(web.home, theme="custom:fleet-host")
    deploy_badge(lab, "A", "remind = true")
    assert report(lab, "verify").verdict == ("ok", 0)
    report(lab, "remove", "web-01")
    assert without_state(web.home) == before
