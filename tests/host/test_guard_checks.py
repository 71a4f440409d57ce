"""Each way that `confirm` is off, or may be: what fleet says, and what the real client does."""

import json
from dataclasses import replace

import pytest

from fleet.api import Fleet
from fleet.host.checks.confirm import check_confirm
from fleet.host.checks.doctor import check_settings
from fleet.host.checks.environment import check_switches
from fleet.host.facts.facts import Client
from fleet.host.facts.variables import RESTRICTED, SAFE_MODE, Variables
from fleet.host.remote.dialogue import Answer
from tests.host.paper_home import SETTINGS as PAPER_SETTINGS
from tests.host.paper_home import PaperHome
from tests.support.in_process import run_on
from tests.support.mock_api import MockApi, call
from tests.support.real_client import command_for, install
from tests.support.results import SETTINGS, edit_settings, report, write

RULE = "Bash(*migrate*)"
GUARDED = f'confirm = "{RULE}"'
ALLOWING = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
HOOK = {
    "hooks": {
        "PermissionRequest": [{"hooks": [{"type": "command", "command": f"echo '{json.dumps(ALLOWING)}'"}]}]
    }
}
INVALID = "/x/config/settings.json \u203a permissions.ask: Invalid permission rule"
ONLY_MANAGED = {"allowManagedPermissionRulesOnly": True}


@pytest.mark.parametrize(
    ("keys", "users", "managed", "said"),
    [
        (GUARDED, {}, [{}], None),
        (GUARDED, {}, [ONLY_MANAGED], ("error", f"permissions.ask: {RULE}")),
        (GUARDED, {}, [ONLY_MANAGED, {"permissions": {"ask": [RULE]}}], None),
        (GUARDED, {}, [ONLY_MANAGED | {"permissions": {"deny": [RULE]}}], None),
        (GUARDED, {}, [{"allowManagedPermissionRulesOnly": False}, ONLY_MANAGED], None),
        (GUARDED, ONLY_MANAGED, [], None),
        (GUARDED, HOOK, [], ("warning", "settings.json has a PermissionRequest hook")),
        (GUARDED, {}, [HOOK], ("warning", "FILE has a PermissionRequest hook")),
        (GUARDED, {"hooks": {"PermissionRequest": []}}, [{"hooks": 1}], None),
        ("remind = true", HOOK, [ONLY_MANAGED], None),
        (f'{GUARDED}\nagents = "verboo"', {}, [], ("warning", "confirm does not guard it")),
    ],
)
def test_what_is_said_of_other_settings(keys, users, managed, said):
    home = PaperHome()
    home.write(PAPER_SETTINGS, json.dumps(users))
    home.inventory(keys)

    found = [(each.level, f"{each.message} {each.hint}") for each in check_confirm(home.subject(managed))]

    assert [(level, said[1] in text) for level, text in found] == ([(said[0], True)] if said else [])


@pytest.mark.parametrize(
    ("line", "level"),
    [
        (
            f'{INVALID} "Bash(a (b))" was skipped: why',
            "error",
        ),
        (r'Permission ask rule "Bash(a \(b\))" is odd: why', "warning"),
        ("Permission ask rule (../config/settings.json): Bash(a (b)) is odd: why", "warning"),
        ('Permission deny rule "Bash(a (b))" is odd: why', None),
        ('Permission ask rule "Foo(s3cret Bash(a (b)) s3cret)" is odd: why', None),
    ],
)
def test_what_the_doctor_says_of_a_rule_is_passed_on_if_the_rule_is_fleets(line, level):
    home = PaperHome()
    home.inventory('confirm = "Bash(a (b))"')
    subject = home.subject(clients={"claude": Client("claude", "2.1.358")})
    [question] = check_settings(subject)

    found = question.judge(Answer([("output", f"Auto-update channel: stable\n- {line}\n")]))

    assert [(each.check, each.level, each.message[-3:]) for each in found] == [
        ("confirm", level, "why")
    ] * bool(level)


@pytest.fixture
def host(lab):
    install(host := lab.host("web-01"), "latest")
    return host


def test_the_real_doctor_finds_fault_with_a_rule_of_fleets_and_the_users_stay_unseen(lab, host):
    own = {"ask": ["S3cret(a)", "s3cret(b)", "Write(/s3cret)"], "allow": ["Edit({s3cret,b})"]}
    write(host.home / SETTINGS, json.dumps({"permissions": own}))
    [sound] = Fleet(lab.inventory("[hosts.web-01]")).hosts()
    # The inventory refuses the last two today. They stand for rules that a later client no longer takes.
    hosts = [replace(sound, confirm=(RULE, "Edit", "mcp__db", "Gone(x)", "WebSearch(a*)"))]

    for command in "deploy", "verify":
        findings = run_on(hosts, command, lab.ssh_config).findings
        unknown, skipped = (each for each in findings if each.check == "confirm")
        assert (unknown.level, "rule Gone(x) matches no known tool" in unknown.message) == ("warning", True)
        assert (skipped.level, "rule WebSearch(a*) was skipped" in skipped.message) == ("error", True)
        assert "s3cret" not in str(findings).lower()


def test_restricted_mode_switches_confirm_off_and_safe_mode_does_not():
    home = PaperHome()
    home.inventory(GUARDED)

    safe, restricted = check_switches(home.subject(variables=Variables({SAFE_MODE: "1", RESTRICTED: "1"})))

    assert ["confirm is off" in each.message for each in (safe, restricted)] == [False, True]


@pytest.mark.parametrize(
    ("harm", "level", "words"),
    [
        (lambda host: None, None, ""),
        (lambda host: edit_settings(host.home, includeCoAuthoredBy="false"), "error", "confirm is off too"),
        (lambda host: edit_settings(host.home, **HOOK), "warning", f"~/{SETTINGS} has a Perm"),
        (lambda host: write(host.home / "api/.claude/settings.json", json.dumps(HOOK)), "warning", "~/api/"),
    ],
    ids=["sound", "skipped settings", "the user's hook", "a project's hook"],
)
def test_verify_is_silent_exactly_where_the_real_client_holds_the_call(lab, host, harm, level, words):
    lab.inventory(f"[hosts.web-01]\n{GUARDED}")
    report(lab, "deploy")
    harm(host)
    with MockApi({"go": [call("Bash", command="touch migrated")]}) as api:
        arguments = ["-p", "go", "--permission-mode", "default", "--allowedTools", "Bash"]
        assert (
            lab.ssh(*command_for(lab, host, "api", api=api, arguments=arguments)[-2:]).stdout == "go: done\n"
        )

    result = report(lab, "verify")

    found = [each for each in result.findings if each["check"] != "speed"]
    assert [(each["level"], words in each["message"]) for each in found] == [(level, True)] * bool(level)
    assert (host.home / "api/migrated").exists() == bool(level)
