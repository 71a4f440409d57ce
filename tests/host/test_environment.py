"""Variables that hide the line, or send the client elsewhere. test_real_client.py has the client's side."""

import json

import pytest

from fleet.host.facts.variables import assignments_in
from tests.support.results import edit_settings, give_own_files, report, write


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("export A=~/x", [("A", "~/x")]),
        ('  export A="$HOME/my work" B=1 # why', [("A", "$HOME/my work"), ("B", "1")]),
        ("A=1; export A", [("A", "1")]),
        ("[ -d /x ] && declare -x A=/x", [("A", "/x")]),
        ("if true; then typeset -gx A=1; fi", [("A", "1")]),
        ("set -gx A ~/x", [("A", "~/x")]),
        ("setenv A /x\r", [("A", "/x")]),
        ("  web*) export A=~/x ;;", [("A", "~/x")]),
        ("# export A=1", []),
        ("A=1 claude", []),
        ("alias work='A=1 claude'", []),
        ('echo "export A=1"', []),
        ("unset A", []),
        ('export A="never closed', []),
    ],
)
def test_what_a_line_of_a_start_up_file_sets(line, expected):
    assert list(assignments_in(line)) == expected


def test_a_config_directory_in_a_start_up_file_is_read_never_run_and_named_as_the_fix(lab, web):
    write(web.home / ".zshrc", 'touch ~/ran; TOKEN=s3cret; export CLAUDE_CONFIG_DIR="$HOME/.work/"\n')

    results = [report(lab, "deploy"), report(lab, "verify")]

    for result in results:
        assert result.checks("warning") == {"settings"}
        assert "~/.zshrc sets CLAUDE_CONFIG_DIR to ~/.work, " in result.said("settings")
        assert "fleet set web-01 'config_dir.claude=~/.work'" in result.said("settings")
        assert "s3cret" not in result.text
    assert not (web.home / "ran").exists()
    lab.inventory('[hosts.web-01]\nconfig_dir.claude = "~/.work"')
    assert report(lab, "deploy").checks("warning") == set()


def test_a_config_directory_that_only_a_shell_could_work_out_is_quoted_as_written(lab, web):
    write(web.home / ".config/fish/config.fish", "set -gx CLAUDE_CONFIG_DIR $XDG_CONFIG_HOME/claude\n")

    assert "to $XDG_CONFIG_HOME/claude, " in report(lab, "deploy").said("settings")


@pytest.mark.parametrize(
    ("name", "value", "errors", "warnings"),
    [
        ("CLAUDE_CODE_SAFE_MODE", "1", {"settings"}, set()),
        ("CLAUDE_CODE_RESTRICTED", "true", {"settings"}, set()),
        ("CLAUDE_CODE_SAFE_MODE", "0", set(), set()),
        ("CLAUDE_CODE_SHELL_PREFIX", "/nowhere", {"settings"}, set()),
        ("NO_COLOR", "1", set(), {"settings"}),
    ],
)
def test_a_variable_in_the_hosts_environment(lab, name, value, errors, warnings):
    lab.host("web-01", env={name: value})
    report(lab, "deploy")

    result = report(lab, "verify")

    assert (result.checks("error"), result.checks("warning") - {"client"}) == (errors, warnings)


def test_safe_mode_in_a_start_up_file_is_a_warning(lab, deployed):
    write(deployed.home / ".profile", "export CLAUDE_CODE_SAFE_MODE=1\n")

    result = report(lab, "verify")

    assert (result.status, result.checks("warning")) == ("ok", {"settings"})
    assert "~/.profile sets CLAUDE_CODE_SAFE_MODE" in result.said("settings")


def test_a_projects_shell_prefix_is_never_run(lab, deployed):
    lab.inventory('[hosts.web-01.projects."~/api"]')
    prefix = write(deployed.home / "api/prefix", "#!/bin/sh\ntouch ~/ran", 0o755)
    write(
        deployed.home / "api/.claude/settings.json",
        json.dumps({"env": {"CLAUDE_CODE_SHELL_PREFIX": str(prefix)}}),
    )

    assert "fleet did not run" in report(lab, "verify").said("settings")
    assert not (deployed.home / "ran").exists()


def test_a_policy_helper_is_a_warning_and_the_client_is_not_started(lab, deployed):
    write(deployed.system_root / "etc/claude-code/managed-settings.json", '{"policyHelper": {"path": "/x"}}')
    deployed.stand_in("claude", '[ "$1" = --version ] && exec echo 2.1.358; touch "$0.ran"')

    result = report(lab, "verify")

    assert (result.status, result.checks("warning")) == ("ok", {"managed"})
    assert "could not be asked whether it accepts" in result.said("client")
    assert not (deployed.bin / "claude.ran").exists()


@pytest.mark.parametrize(
    ("version", "cause"), [("2.1.153", "that needs 2.1.358 or newer"), ("9.0.0", "gave no verdict")]
)
def test_a_client_that_does_not_judge_the_settings_is_noted(lab, deployed, version, cause):
    deployed.stand_in("claude", f"echo {version}")

    assert cause in report(lab, "verify").said("client")


def test_the_doctor_gets_no_variable_and_no_program_of_the_users(lab, deployed):
    deployed.stand_in(
        "claude", '[ "$1" = --version ] && exec echo 2.1.358; cp "$CLAUDE_CONFIG_DIR/settings.json" "$0.got"'
    )
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "s3cret"}]}]}
    edit_settings(deployed.home, env={"ANTHROPIC_BASE_URL": "s3cret"}, apiKeyHelper="s3cret", hooks=hooks)

    report(lab, "verify")

    got = (deployed.bin / "claude.got").read_text()
    assert ("Stop" in got, "s3cret" in got, "ANTHROPIC" in got) == (True, False, False)


@pytest.mark.parametrize(
    ("variables", "errors"),
    [
        ({"CLAUDE_CODE_SHELL_PREFIX": "~/bin/pre"}, {"settings"}),
        ({"CLAUDE_CODE_SHELL_PREFIX": "pre", "PATH": "HOME/bin:/usr/bin:/bin"}, set()),
        ({"BASH_ENV": "HOME/bin/pre"}, set()),
        ({"BASH_ENV": "HOME/noisy"}, {"bash"}),
    ],
    ids=range(4),
)
def test_a_program_that_the_users_settings_put_before_the_line(lab, deployed, variables, errors):
    write(deployed.home / "bin/pre", '#!/bin/sh\nsh -c "${1-}"', 0o755)
    write(deployed.home / "noisy", "echo hello")
    edit_settings(
        deployed.home,
        env={key: value.replace("HOME", str(deployed.home)) for key, value in variables.items()},
    )

    assert report(lab, "verify").checks("error") == errors


def test_a_default_that_is_the_usual_directory_raises_no_alarm(lab, web):
    write(web.home / ".zshrc", 'export CLAUDE_CONFIG_DIR="${CLAUDE_CONFIG_DIR:-$HOME/.claude}"')

    assert report(lab, "deploy").checks("warning") == set()


def test_a_line_left_in_the_usual_directory_hides_ours_in_the_home(lab, web):
    give_own_files(web.home)
    lab.inventory('[hosts.web-01]\nconfig_dir.claude = "~/.work"')
    report(lab, "deploy")

    assert "~/.claude/settings.json has a statusLine of its own" in report(lab, "verify").said("shadowed")
