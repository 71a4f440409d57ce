"""`confirm` as entries of permissions.ask: tables on a home of paper, and the way through them for real."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleet.host.outcome import Failed
from fleet.host.planning.guards import taken_off, what_stays_or_waits
from fleet.rendering.rules import entries_for
from tests.host.paper_home import SETTINGS, PaperHome
from tests.support import results
from tests.support.command import run_fleet
from tests.support.results import edit_settings, give_own_files, report, snapshot, without_backups, write


def confirm(*rules):
    return f"remind = false\nconfirm = {json.dumps(rules)}"


def ask(home):
    return home.settings.get("permissions", {}).get("ask")


def save(home, **permissions):
    """As the client does."""
    home.write(SETTINGS, json.dumps(home.settings | {"permissions": permissions}, indent=2), "600")


@pytest.mark.parametrize(
    ("rule", "entries"),
    [
        ("Bash(git push *)", ["Bash(git push *)"]),
        ("Bash(/bin/rm *)", ["Bash(/bin/rm *)"]),
        ("WebFetch", ["WebFetch"]),
        ("Edit(/config/**)", ["Edit(./config/**)", "Edit(//config/**)"]),
        ("Read(/a (1))", ["Read(./a (1))", "Read(//a (1))"]),
        ("Edit(//etc/**)", ["Edit(//etc/**)"]),
        ("Write(*.env)", ["Edit(*.env)", "Edit(//**/*.env)"]),
        ("Read(**/keys/**)", ["Read(**/keys/**)", "Read(//**/keys/**)"]),
        ("Edit(app/[id]/**)", ["Edit(app/[id]/**)", r"Edit(app/\[id\]/**)"]),
        (r"Edit(app/\[id\]/**)", [r"Edit(app/\[id\]/**)"]),
        ("Monitor(tail *)", ["Bash(tail *)"]),
        ("mcp__db__query(sql:x)", ["mcp__db__query(sql:x)", "mcp__plugin_*_db__query"]),
        ("NotebookEdit(~/n/**)", ["Edit(~/n/**)"]),
        ("Edit", ["Edit", "Write", "NotebookEdit"]),
        ("Write(*)", ["Write"]),
        ("mcp__postgres", ["mcp__postgres", "mcp__plugin_*_postgres__*"]),
        ("mcp__postgres__drop*", ["mcp__postgres__drop*", "mcp__plugin_*_postgres__drop*"]),
        ("mcp__*", ["mcp__*"]),
    ],
)
def test_how_a_rule_is_written(rule, entries):
    assert list(entries_for(rule)) == entries


space = st.sampled_from(["", " ", "\n  ", "\r\n\t"])
entries = st.lists(st.sampled_from(['"A"', '"Bash(\\u0061)"', '"Bash(b)"', "7", "[]"]), max_size=3)


@st.composite
def settings_texts(draw):
    def joined(brackets, parts):
        inside = ",".join(draw(space) + part + draw(space) for part in parts)
        return brackets[0] + (inside or draw(space)) + brackets[1]

    def some(*parts):
        return draw(st.lists(st.sampled_from(parts), unique=True))

    permissions = joined("{}", some('"deny": ["Bash(a)"]', '"ask":' + joined("[]", draw(entries))))
    return joined("{}", some('"n": 1.0', '"permissions": ' + permissions))


rule_sets = st.lists(st.sampled_from(["Bash(a)", "Bash(b)", "Bash(c é)"]), unique=True)


@settings(max_examples=150)
@given(st.none() | st.just(" ") | settings_texts(), st.lists(rule_sets, min_size=1, max_size=3))
def test_whatever_the_layout_the_users_entries_stay_and_remove_gives_back_every_byte(text, deploys):
    home = PaperHome()
    if text is not None:
        home.write(SETTINGS, text, "600")
    before, own = home.visible, json.loads((text or "").strip() or "{}").get("permissions", {})

    for rules in deploys:
        home.deploy(confirm(*rules))
        now, own_entries = ask(home) or [], own.get("ask", [])
        assert now[: len(own_entries)] == own_entries
        assert sorted(now[len(own_entries) :]) == sorted(each for each in rules if each not in own_entries)
        assert home.settings.get("permissions", {}).get("deny") == own.get("deny")
    home.remove()

    assert home.visible == before


def test_the_list_is_laid_out_like_the_rest_of_the_file():
    home = PaperHome()
    home.write(SETTINGS, '{\n\t"permissions": {\n\t\t"deny": []\n\t}\n}')

    home.deploy(confirm("Bash(a)", "Bash(b)"))

    assert home.files[SETTINGS][0] == json.dumps(home.settings, indent="\t")


def test_the_list_that_fleet_made_stays_for_an_entry_of_the_users():
    home = PaperHome()
    home.deploy(confirm("Bash(a)"))
    save(home, allow=["Read"], ask=["Bash(mine)", "Bash(a)", "Bash(later)"])

    home.remove()

    assert home.settings == {"permissions": {"allow": ["Read"], "ask": ["Bash(mine)", "Bash(later)"]}}


def test_a_rule_of_the_users_stays_theirs_until_they_delete_it_and_fleet_adds_it_again():
    home = PaperHome()
    save(home, ask=["Bash(a)"])
    home.deploy(confirm("Bash(a)"))
    plan = home.deploy("")
    assert (ask(home), taken_off(plan, plan.steps)) == (["Bash(a)"], [])
    assert ["no record of adding: Bash(a)" in each.message for each in what_stays_or_waits(plan)] == [True]

    home.deploy(confirm("Bash(a)"))
    save(home, ask=[])
    assert home.deploy().steps
    home.remove()
    assert ask(home) == []


def test_rollback_undoes_exactly_the_rules_of_the_last_deploy_and_its_record_of_them():
    home = PaperHome()
    home.deploy(confirm("Bash(a)", "Bash(b)"))
    recipes = [each.intended.recipe for each in home.plan.records.values()]
    home.deploy(confirm("Bash(b)", "Bash(c)"))
    save(home, ask=[*ask(home), "Bash(mine)"])

    plan = home.rollback()

    assert ask(home) == ["Bash(b)", "Bash(mine)", "Bash(a)"]
    assert taken_off(plan, plan.steps) == ["the rule Bash(c)"]
    assert [each.intended.recipe for each in plan.records.values()] == recipes


@pytest.mark.parametrize(
    ("undo", "expected"),
    [
        (PaperHome.remove, ["the badge PROD", "the rule Bash(a)"]),
        (PaperHome.rollback, ["the badge PROD", "the rule Bash(a)"]),
        (lambda home: home.deploy(confirm("Bash(a)")), ["the badge PROD"]),
        (lambda home: home.deploy('badge = "PROD"\nscript = "other.sh"'), ["the rule Bash(a)"]),
    ],
)
def test_what_a_command_takes_off(undo, expected):
    home = PaperHome()
    home.deploy(f'badge = "PROD"\n{confirm("Bash(a)")}')

    plan = undo(home)

    assert taken_off(plan, plan.steps) == expected


@pytest.mark.parametrize("command", [PaperHome.remove, lambda home: home.deploy("")])
def test_without_its_state_fleet_leaves_the_rules_and_says_so(command):
    home = PaperHome()
    home.deploy(confirm("Bash(a)"))
    home.lose_state()

    [finding] = what_stays_or_waits(command(home))

    assert (ask(home), finding.level) == (["Bash(a)"], "warning")
    assert "cannot tell its rules from yours" in finding.message


def test_rules_that_a_deploy_found_after_the_state_was_lost_are_named_when_they_stay():
    home = PaperHome()
    home.deploy(confirm("Bash(a)"))
    home.lose_state()
    home.deploy()

    [finding] = what_stays_or_waits(home.remove())

    assert (ask(home), "no record of adding: Bash(a)" in finding.message) == (["Bash(a)"], True)


@pytest.mark.parametrize("permissions", [None, [], {"ask": "Bash"}, {"ask": None}])
def test_a_list_of_the_wrong_type_is_refused(permissions):
    home = PaperHome()
    home.write(SETTINGS, json.dumps({"permissions": permissions}))

    with pytest.raises(Failed, match="must be a"):
        home.deploy(confirm("Bash(a)"))


def test_a_deleted_rule_is_drift_and_an_error_and_remove_gives_back_the_bytes(lab, web):
    give_own_files(web.home)
    before = snapshot(web.home)
    lab.inventory('[hosts.web-01]\nconfirm = ["Bash(a)", "Bash(b)"]')
    assert '+"Bash(a)"\n+"Bash(b)"\n' in lab.fleet("diff").out
    said = lab.fleet("deploy").out
    assert ("added remind" in said, "added confirm" in said, "hooks.json" in said) == (True, True, False)
    assert said.index("fleet set web-01 wrap=existing") < said.index("added the status line")
    assert "at their next start" in said
    report(lab, "remove", "web-01")
    assert without_backups(web.home) == before

    report(lab, "deploy")
    edit_settings(web.home, permissions={"ask": ["Bash(b)"]})

    assert "the rule Bash(a) in ~/.claude/settings.json was deleted" in report(lab, "diff").said("drift")
    result = report(lab, "verify")
    assert (result.checks("error"), "has lost Bash(a)," in result.said("confirm")) == ({"confirm"}, True)
    assert [report(lab, each).status for each in ("deploy", "verify")] == ["changed", "ok"]


def test_where_the_settings_cannot_be_written_one_hint_gives_all_that_they_need(lab, web):
    (web.home / "store.json").hardlink_to(path := write(web.home / results.SETTINGS, "{}"))
    lab.inventory(f"[hosts.web-01]\n{confirm('Bash(a)', 'mcp__db')}")
    rules = ["Bash(a)", "mcp__db", "mcp__plugin_*_db__*"]

    [hint] = report(lab, "deploy").said("write").splitlines()

    assert f"add {json.dumps(rules)} to permissions.ask" in hint
    line = {"type": "command", "command": "~/.claude/statusline.sh"}
    path.write_text(json.dumps({"statusLine": line, "permissions": {"ask": rules}}))
    assert [report(lab, each).status for each in ("deploy", "verify")] == ["changed", "ok"]


def test_an_export_has_the_rules_and_keeps_a_wrapped_command_private(lab):
    keys = "confirm = 'Edit(/a)'\nwrap.command = 'T=dummy line'"
    folder = lab.directory / "out"

    run_fleet("export", "-i", lab.inventory(f"[defaults]\n{keys}"), "--to", folder)

    assert json.loads((folder / "settings.json").read_text())["permissions"] == {
        "ask": ["Edit(./a)", "Edit(//a)"]
    }
    assert [mode for text, mode in snapshot(folder).values() if b"dummy" in text] == [0o700]
    run_fleet("export", "-i", lab.inventory(""), "--to", folder)
    assert set(snapshot(folder)) == {"settings.json", "statusline.sh"}


@pytest.mark.parametrize(("arguments", "warns"), [([], True), (["--as", "prod"], False)])
def test_an_export_warns_of_a_host_whose_badge_it_has_but_not_its_rules(lab, arguments, warns):
    inventory = lab.inventory('[groups.prod]\nbadge = "PROD"\nconfirm = "Write"\n[hosts.db]\ngroups = "prod"')

    run = run_fleet("export", "-q", "-i", inventory, "--to", "out", *arguments)

    assert (run.code, "db would show the name and badge, but lack rules" in run.err) == (0, warns)


@pytest.mark.parametrize(
    ("version", "named"),
    [
        (
            "2.1.177",
            ["mcp__db__query(sql:a), Skill(skill:a)", "mcp__db__dr*, mcp__*, Agent(subagent_type:a)"],
        ),
        ("2.1.178", ["mcp__db__query(sql:a), Skill(skill:a)"]),
        ("2.1.358", []),
    ],
)
def test_a_rule_that_is_too_new_for_the_client_is_an_error(lab, web, version, named):
    web.stand_in("claude", results.client_of(version))
    new = "mcp__db__query(sql:a)", "Skill(skill:a)", "mcp__db__dr*", "mcp__*", "Agent(subagent_type:a)"
    lab.inventory(f"[hosts.web-01]\n{confirm('Bash(a *)', 'mcp__db', 'mcp__ops__*', 'Agent', *new)}")

    errors = [each["message"] for each in report(lab, "deploy").findings if each["level"] == "error"]

    assert [each.partition("to ask for ")[2] for each in errors] == named
