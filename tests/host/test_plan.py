"""The pure core, as tables: a home goes in, and steps come out."""

import json
from dataclasses import replace

import pytest

from fleet.host.items.content import Content, Record, digest
from fleet.host.outcome import Failed
from fleet.host.state.state import STATE_FILE, Intent, Move, State, settle
from fleet.rollout import Pace
from tests.host.paper_home import SCRIPT, SETTINGS, SIGNATURE, PaperHome

NEW, OLD = 'badge = "NEW"', 'badge = "OLD"'


def steps(plan, path):
    """For each step on that file: whether it is there afterwards, and whether there is a backup."""
    return [(step.after.exists, bool(step.before.backup)) for step in plan.steps if step.item.path == path]


def already_right(home):
    home.deploy(NEW)
    home.lose_state()


@pytest.mark.parametrize(
    ("last_deploy", "since", "expected"),
    [
        (None, lambda home: None, [(True, False)]),
        (None, lambda home: home.write(SCRIPT, "theirs"), [(True, True)]),
        (None, already_right, [(True, False)]),
        (NEW, lambda home: None, []),
        (NEW, lambda home: home.write(SCRIPT, home.files[SCRIPT][0], "644"), [(True, False)]),
        (OLD, lambda home: None, [(True, False)]),
        (OLD, lambda home: home.write(SCRIPT, "edited"), [(True, True)]),
        (NEW, lambda home: home.files.pop(SCRIPT), [(True, False)]),
    ],
    ids=["absent", "foreign", "already right", "unchanged", "mode", "outdated", "edited", "deleted"],
)
def test_a_deploy_backs_up_exactly_what_fleet_did_not_write(last_deploy, since, expected):
    home = PaperHome()
    if last_deploy:
        home.deploy(last_deploy)
    since(home)

    assert steps(home.deploy(NEW), SCRIPT) == expected
    assert ("NEW" in home.files[SCRIPT][0], home.files[SCRIPT][1]) == (True, "755")
    assert not home.deploy_plan().has_work


@pytest.mark.parametrize(("only", "expected"), [(None, [(False, False)]), ("other.sh", [])])
def test_a_file_that_the_inventory_dropped_is_given_back_unless_the_plan_is_limited(only, expected):
    home = PaperHome()
    home.deploy()

    assert steps(home.deploy('script = "other.sh"', only=only), SCRIPT) == expected


@pytest.mark.parametrize("undo", [PaperHome.remove, PaperHome.rollback])
@pytest.mark.parametrize("in_backup", ["theirs", "changed since", None])
def test_a_backup_is_restored_only_if_it_still_holds_what_was_saved(undo, in_backup):
    home = PaperHome()
    home.write(SCRIPT, "theirs")
    backup = home.deploy().steps[0].before.backup
    home.write(backup, in_backup) if in_backup else home.files.pop(backup)

    if in_backup == "theirs":
        assert steps(undo(home), SCRIPT) == [(True, False)]
        assert home.visible == {SCRIPT: ("theirs", "755")}
    else:
        with pytest.raises(Failed, match="is gone or was changed"):
            undo(home)


@pytest.mark.parametrize(
    ("original", "since", "expected", "saved"),
    [
        (None, None, None, False),
        ("{}", None, "{}", False),
        (" ", None, " ", False),
        ('{"statusLine": {"command":"theirs"}}', None, '{"statusLine": {"command":"theirs"}}', False),
        ("{}", {"command": SCRIPT, "padding": 1}, "{}", True),
        ("{}", {"command": f"bash {SCRIPT}"}, "{}", True),
        ("{}", {"command": "theirs"}, '{"statusLine": {"command": "theirs"}}', False),
    ],
    ids=["no file", "no member", "blank file", "their line", "edited", "respelled", "no longer ours"],
)
def test_remove_puts_back_the_status_line_unless_it_has_become_someone_elses(
    original, since, expected, saved
):
    home = PaperHome()
    if original is not None:
        home.write(SETTINGS, original)
    home.deploy()
    if since:
        home.write(SETTINGS, json.dumps({"statusLine": since}))

    assert any(backup for _, backup in steps(home.remove(), SETTINGS)) == saved
    assert {path: text for path, (text, _) in home.visible.items()} == (
        {SETTINGS: expected} if expected else {}
    )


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
    theirs, ours, actual = (Content(digest(text), mode="755") for text in ("theirs", "ours", on_host))
    records = {SCRIPT: Record("script", "claude", theirs, ours)}
    if command == "deploy":
        before, intent = {}, Intent({SCRIPT: Move(theirs.fingerprint, ours.fingerprint)}, records)
    else:
        before, intent = records, Intent({SCRIPT: Move(ours.fingerprint, theirs.fingerprint)}, {})
    state = State("web-01", "web-01", replace(SIGNATURE, command=command), before, unfinished=intent)

    assert settle(state, {SCRIPT: actual})[0] == (records if has_record else {})


@pytest.mark.parametrize(
    ("command", "made", "resumes", "steps_back", "resuming"),
    [
        ("deploy", [], False, {"a": "older", "b": "older"}, False),
        ("deploy", [], True, {"a": "older", "b": "older"}, True),
        ("deploy", ["a"], False, {"a": "old", "b": None}, True),
        ("deploy", ["a", "b"], False, {"a": "old", "b": "old"}, True),
        ("rollback", ["a"], False, {"a": "old", "b": "older"}, False),
    ],
)
def test_a_deploy_that_was_cut_off_is_the_one_to_roll_back_once_it_has_changed_anything(
    command, made, resumes, steps_back, resuming
):
    older, old, new = (Content(digest(text), text) for text in ("older", "old", "new"))
    before = dict.fromkeys("ab", Record("script", "claude", Content(), old, older))
    after = dict.fromkeys("ab", Record("script", "claude", Content(), new, old))
    intent = Intent(dict.fromkeys("ab", Move(old.fingerprint, new.fingerprint)), after, resumes)
    state = State("web-01", "web-01", replace(SIGNATURE, command=command), before, unfinished=intent)

    records, is_resuming = settle(state, {key: new if key in made else old for key in "ab"})

    assert {key: each.previous and each.previous.text for key, each in records.items()} == steps_back
    assert is_resuming == resuming


def test_a_file_comes_before_what_switches_it_on_and_goes_after():
    def order(plan):
        return [step.item.kind for step in plan.writes]

    home = PaperHome()
    home.deploy()
    assert order(home.deploy('script = "other.sh"')) == ["script", "statusLine", "script"]
    assert home.plan.records[SCRIPT].intended is None
    assert [step.after.exists for step in home.plan.writes] == [True, True, False]
    kinds = order(home.deploy('script = "other.sh"\nremind = true\nframe = true'))
    assert set(kinds[-2:]) == {"manifest", "theme"}
    assert set(order(home.remove())[:3]) == {"manifest", "theme", "statusLine"}


def test_the_items_of_a_file_go_out_in_one_write():
    plan = PaperHome().deploy('frame = true\nconfirm = ["Bash(a)", "Bash(b)"]\nremind = false')

    assert (len(plan.steps), len({write.commit for write in plan.writes.values()})) == (6, 3)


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


def test_an_older_deploy_does_not_pass_for_one_that_only_cleared_up_after_a_cut():
    home = PaperHome()
    records = home.deploy().records
    cut_off = State("web-01", "web-01", SIGNATURE, records, unfinished=Intent({}, records))
    home.write(STATE_FILE, cut_off.to_text())

    home.deploy()

    assert not home.rollback().steps
