"""The pure core, as tables: facts go in, and steps come out."""

import pytest

from fleet.catalogue.agents import CLAUDE
from fleet.host.files.content import Script, StatusLine, digest
from fleet.host.files.facts import Facts, Installation, Machine
from fleet.host.files.plan import plan_deploy, plan_remove, plan_rollback
from fleet.host.files.seen import File, read_script, read_settings
from fleet.host.files.state import Intent, Move, Record, State, settle
from fleet.host.files.variables import Variables
from fleet.host.outcome import Failed, Signature
from fleet.host.remote.dialogue import Answer
from fleet.rollout import Pace

SCRIPT, SETTINGS, BACKUP = "~/.claude/statusline.sh", "~/.claude/settings.json", "~/backup"
DEPLOY = Signature("deploy", "ops@laptop", "2026-01-01T00:00:00Z")
OURS, THEIRS = '{"command": "ours"}', '{"command": "theirs"}'
NO_SCRIPT = Script()


def script(text, /, **more):
    return Script(digest(text), **{"mode": "755"} | more)


def file(path, text, mode="-rwxr-xr-x"):
    return File(path, Answer([] if text is None else [("content", text), ("mode", mode)]))


def facts(files=(), records=None, backups=None, installation=None):
    machine = Machine("/home/ops", "web-01", "", {}, (), has_lock=False)
    installations = (Installation(CLAUDE, *installation, moved=False),) if installation else ()
    state = State("web-01", "web-01", DEPLOY, records) if records else None
    return Facts(
        machine,
        file("state", None),
        state,
        records or {},
        False,
        installations,
        tuple(files),
        backups or {},
        {},
        Variables(),
    )


def steps(plan):
    """For each step: what the file holds afterwards, and whether what it held goes to a backup."""
    return [
        (step.source.text if step.source else step.new_text, bool(step.before.backup)) for step in plan.steps
    ]


@pytest.mark.parametrize(
    ("on_host", "mode", "last_written", "expected"),
    [
        (None, "", None, [("new", False)]),
        ("theirs", "-rwxr-xr-x", None, [("new", True)]),
        ("new", "-rwxr-xr-x", None, [("new", False)]),
        ("new", "-rwxr-xr-x", "new", []),
        ("new", "-rw-r--r--", "new", [("new", False)]),
        ("old", "-rwxr-xr-x", "old", [("new", False)]),
        ("edited", "-rwxr-xr-x", "old", [("new", True)]),
        (None, "", "new", [("new", False)]),
    ],
    ids=["absent", "foreign", "already right", "unchanged", "mode", "outdated", "edited", "deleted"],
)
def test_a_deploy_backs_up_exactly_what_fleet_did_not_write(on_host, mode, last_written, expected):
    records = {SCRIPT: Record("script", "claude", NO_SCRIPT, script(last_written))} if last_written else {}
    installation = (
        read_script("claude", file(SCRIPT, on_host, mode)),
        read_settings("claude", file(SETTINGS, None)),
    )

    plan = plan_deploy(
        facts([], records, installation=installation), {SCRIPT: script("new", text="new")}, DEPLOY
    )

    assert steps(plan) == expected
    assert plan.records[SCRIPT].intended.same_as(script("new"))


@pytest.mark.parametrize(("give_back", "expected"), [(True, [(None, False)]), (False, [])])
def test_a_file_that_the_inventory_dropped_is_given_back_unless_the_plan_is_limited(give_back, expected):
    records = {SCRIPT: Record("script", "claude", NO_SCRIPT, script("ours"))}

    plan = plan_deploy(
        facts([read_script("claude", file(SCRIPT, "ours"))], records), {}, DEPLOY, give_back=give_back
    )

    assert steps(plan) == expected


@pytest.mark.parametrize(
    "planner", [plan_remove, lambda *given: plan_rollback(*given, "fleet verify")], ids=["remove", "rollback"]
)
@pytest.mark.parametrize("in_backup", ["theirs", "changed since", None])
def test_a_backup_is_restored_only_if_it_still_holds_what_was_saved(planner, in_backup):
    theirs = script("theirs", backup=BACKUP)
    records = {SCRIPT: Record("script", "claude", theirs, script("ours"), previous=theirs)}
    seen = facts([read_script("claude", file(SCRIPT, "ours"))], records, {BACKUP: file(BACKUP, in_backup)})

    if in_backup == "theirs":
        assert steps(planner(seen, DEPLOY)) == [("theirs", False)]
    else:
        with pytest.raises(Failed, match="is gone or was changed"):
            planner(seen, DEPLOY)


@pytest.mark.parametrize(
    ("on_host", "original", "expected"),
    [
        (OURS, StatusLine(had_file=False), [(None, False)]),
        (OURS, StatusLine(), [("{}", False)]),
        (OURS, StatusLine(blank_file=" "), [(" ", False)]),
        (OURS, StatusLine.spelled(THEIRS), [(f'{{"statusLine": {THEIRS}}}', False)]),
        ('{"command": "ours", "padding": 1}', StatusLine(), [("{}", True)]),
        (THEIRS, StatusLine(), []),
    ],
    ids=["no file", "no member", "blank file", "their line", "edited", "no longer ours"],
)
def test_remove_puts_back_the_status_line_unless_it_has_become_someone_elses(on_host, original, expected):
    records = {SETTINGS: Record("settings", "claude", original, StatusLine.spelled(OURS))}
    settings = read_settings("claude", file(SETTINGS, f'{{"statusLine": {on_host}}}'))

    assert steps(plan_remove(facts([settings], records), DEPLOY)) == expected


@pytest.mark.parametrize(
    ("command", "on_host", "has_record"),
    [
        ("deploy", "theirs", False),
        ("deploy", "ours", True),
        ("deploy", "edited since", True),
        ("remove", "ours", True),
        ("remove", "theirs", False),
        ("remove", "edited since", True),
    ],
)
def test_after_a_cut_off_command_the_original_is_remembered_until_it_is_back(command, on_host, has_record):
    theirs, ours = script("theirs", backup=BACKUP), script("ours")
    records = {SCRIPT: Record("script", "claude", theirs, ours)}
    if command == "deploy":
        before, intent = {}, Intent({SCRIPT: Move(theirs.fingerprint, ours.fingerprint)}, records)
    else:
        before, intent = records, Intent({SCRIPT: Move(ours.fingerprint, theirs.fingerprint)}, {})
    state = State("web-01", "web-01", Signature(command, "", ""), before, unfinished=intent)

    assert settle(state, {SCRIPT: script(on_host)})[0] == (records if has_record else {})


@pytest.mark.parametrize(
    ("pace", "failures", "room", "cause"),
    [
        (Pace(8, canary=2), [], 2, None),
        (Pace(8, canary=2), [False], 1, None),
        (Pace(8, canary=2), [False, True], 0, "a canary failed"),
        (Pace(8, canary=2), [False, False, True], 8, None),
        (Pace(8, max_fail=3), [True, False], 2, None),
        (Pace(8, canary=1, max_fail=1), [False, True], 0, "--max-fail 1"),
    ],
)
def test_the_brakes(pace, failures, room, cause):
    assert pace.room(failures) == room
    assert cause is None or pace.why_held_back(failures).endswith(cause)
