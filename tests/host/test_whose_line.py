"""Whose line a statusLine is, what `wrap` takes, and what `remove` leaves: stories on a home of paper."""

import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fleet.host.outcome import Failed
from fleet.host.planning.changes import differences
from fleet.host.planning.replacing import after_replacing
from fleet.rendering.command import command_for, invocation_in, mentions, without_values
from fleet.rendering.seal import sealed
from tests.host.paper_home import HOME, SCRIPT, SETTINGS, PaperHome

EXISTING = 'wrap = "existing"'
BESIDE = "~/.claude/fleet-statusline.sh"
RENDERED = "#!/bin/bash\ndeployed_hostname=''\n"


def wrapping(command, script=BESIDE):
    return f"{script} --wrap {shlex.quote(command)}"


def own_line(home, path="~/line.sh", text="echo MINE", **members):
    home.write(path, text)
    home.set_line(path, **members)
    return path


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (SCRIPT, True),
        (f"bash {SCRIPT}", True),
        ('"$HOME/.claude/statusline.sh"', True),
        (f"/bin/bash {HOME}/.claude/statusline.sh", True),
        (wrapping("a | b", SCRIPT), True),
        ("~/copy.sh", True),
        (wrapping("mine", "~/not-deployed-yet.sh"), True),
        ("~/not-there.sh", False),
        ("~/line.sh", False),
        (wrapping("mine", "~/line.sh"), False),
        (f"tee log | {SCRIPT}", False),
        (f"{SCRIPT} --wrap a | b", False),
        (f"TOKEN=1 {SCRIPT}", False),
        (7, False),
    ],
)
def test_whether_a_command_runs_fleets_script(command, expected):
    home = PaperHome()
    home.deploy()
    home.write("~/copy.sh", RENDERED)
    home.write("~/line.sh", "echo MINE")
    home.set_line(command)

    assert (home.facts.owners[f"{SETTINGS}#statusLine"].owner != "user") == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f"tee log | {SCRIPT}", True),
        ("tool --inner '\"$HOME\"/.claude/statusline.sh'", True),
        (f"x=$({HOME}/.claude/statusline.sh)", True),
        ('"${CLAUDE_CONFIG_DIR:-$HOME/.claude}/statusline.sh"', True),
        ("$CLAUDE_CONFIG_DIR/statusline.sh", True),
        ("~ops/.claude/statusline.sh", True),
        ("$HOME//.claude/./statusline.sh", True),
        ("cd ~/.claude && ./statusline.sh", True),
        ("cd ~/.claude/ && bash statusline.sh", True),
        ("D=$HOME/.claude; ${D}/statusline.sh", True),
        ("cd ~/.claude/mine && ./statusline.sh", False),
        ("~/bin/statusline.sh --config ~/.claude", False),
        ("$CLAUDE_CONFIG_DIR/mine/statusline.sh", False),
        (f"{SCRIPT}.old", False),
        (BESIDE, False),
        ("~/.verboo/statusline.sh", False),
    ],
)
def test_whether_shell_code_names_the_script(code, expected):
    assert mentions(code, SCRIPT, f"{HOME}/.claude/statusline.sh") == expected


@given(st.text(min_size=1) | st.sampled_from(["'" * 5000, "a --wrap b", " x\n"]))
def test_any_wrapped_command_is_read_back_as_it_was(command):
    assert invocation_in(command_for(BESIDE, command)).wrapped == command


def has_a_line(home):
    return own_line(home)


def fleet_replaced_it(home):
    own_line(home, SCRIPT)
    home.deploy("")
    return SCRIPT


def only_the_script_was_pushed_over_it(home):
    own_line(home, SCRIPT)
    home.deploy("", only="statusline.sh")
    return SCRIPT


def an_unused_script_of_theirs_lay_in_fleets_place(home):
    home.write(SCRIPT, "echo unused")
    own_line(home)
    home.deploy("")
    return "~/line.sh"


def a_later_line_that_two_deploys_replaced(home):
    own_line(home, "~/first.sh", "echo FIRST")
    home.deploy("")
    own_line(home)
    home.deploy("")
    home.deploy("padding = 1")
    return "~/line.sh"


def a_later_script_in_fleets_place(home):
    own_line(home, "~/first.sh", "echo FIRST")
    home.deploy("")
    home.write(SCRIPT, "echo MINE")
    home.deploy("")
    return SCRIPT


def the_later_line_is_gone(home):
    own_line(home)
    home.deploy("")
    own_line(home, "~/gone.sh")
    home.deploy("")
    del home.files["~/gone.sh"]
    return "~/line.sh"


def the_state_is_gone(home):
    own_line(home)
    home.deploy(EXISTING)
    home.lose_state()
    return "~/line.sh"


def the_settings_came_from_dotfiles(home):
    the_state_is_gone(home)
    del home.files[BESIDE]
    return "~/line.sh"


def they_moved_to_a_new_script(home):
    own_line(home, "~/first.sh", "echo FIRST")
    home.deploy(EXISTING)
    del home.files["~/first.sh"]
    return own_line(home)


def they_edited_the_wrapped_command(home):
    own_line(home, "~/first.sh", "echo FIRST")
    home.deploy(EXISTING)
    home.write("~/line.sh", "echo MINE")
    home.set_line(wrapping("~/line.sh"))
    return "~/line.sh"


def they_typed_it_without_quotes(home):
    path = they_edited_the_wrapped_command(home)
    home.set_line(f"{BESIDE} --wrap {path}")
    return path


def the_inventory_wrapped_a_command_meanwhile(home):
    own_line(home)
    home.deploy('wrap.command = "echo theirs"')
    return "~/line.sh"


def a_new_line_was_written_into_fleets_script(home):
    own_line(home, "~/first.sh", "echo FIRST")
    home.deploy(EXISTING)
    home.write(BESIDE, "echo MINE")
    return BESIDE


@pytest.mark.parametrize(
    "story",
    [
        has_a_line,
        fleet_replaced_it,
        only_the_script_was_pushed_over_it,
        an_unused_script_of_theirs_lay_in_fleets_place,
        a_later_line_that_two_deploys_replaced,
        a_later_script_in_fleets_place,
        the_later_line_is_gone,
        the_state_is_gone,
        the_settings_came_from_dotfiles,
        they_moved_to_a_new_script,
        they_edited_the_wrapped_command,
        they_typed_it_without_quotes,
        the_inventory_wrapped_a_command_meanwhile,
        a_new_line_was_written_into_fleets_script,
    ],
)
@pytest.mark.parametrize("then", ["", "off", "state lost"])
def test_the_latest_line_that_can_run_is_wrapped_and_comes_back(story, then):
    home = PaperHome()
    path = story(home)

    home.deploy(EXISTING)

    ours = BESIDE if path != BESIDE else BESIDE.replace(".sh", "-2.sh")
    assert (home.command, home.files[path][0]) == (wrapping(path, ours), "echo MINE")
    assert not home.deploy_plan().has_work
    if then == "off":
        home.deploy("")
    elif then:
        home.lose_state()
    home.remove()
    assert (home.command, home.files[path][0]) == (path, "echo MINE")
    assert not any("deployed_hostname" in text for text, _ in home.visible.values())


def exported(home):
    home.write(SCRIPT, sealed(RENDERED, {}))
    home.set_line(SCRIPT)


def deployed_and_the_state_is_gone(home):
    home.deploy("")
    home.lose_state()


def respelled(home):
    home.deploy("")
    home.set_line(f"bash {SCRIPT}")


def edited(home):
    home.deploy("")
    home.write(SCRIPT, home.files[SCRIPT][0] + "# mine\n")
    home.deploy("")


@pytest.mark.parametrize(
    "story", [exported, deployed_and_the_state_is_gone, respelled, edited, PaperHome.deploy]
)
def test_fleets_own_script_is_never_wrapped(story):
    home = PaperHome()
    story(home)

    home.deploy(EXISTING)

    assert home.command == BESIDE


@pytest.mark.parametrize("script", [SCRIPT, "~/line.sh"])
@pytest.mark.parametrize(
    "deploys", [[EXISTING], [EXISTING, ""], ["", EXISTING, ""], [EXISTING, None], [EXISTING, None, EXISTING]]
)
def test_remove_restores_the_very_bytes(script, deploys):
    home = PaperHome()
    home.write(script, "echo MINE", "700")
    home.write(SETTINGS, f'{{\n\t"statusLine": {{"command":"{script}",  "type":"command"}}\n}}', "600")
    originals = home.visible
    for keys in deploys:
        home.lose_state() if keys is None else home.deploy(keys)

    home.remove()

    assert home.visible == originals


@pytest.mark.parametrize(("first_is_gone", "expected"), [(False, "~/first.sh"), (True, "~/line.sh")])
def test_without_wrap_remove_brings_back_the_first_line_if_it_can_run(first_is_gone, expected):
    home = PaperHome()
    a_later_line_that_two_deploys_replaced(home)
    if first_is_gone:
        del home.files["~/first.sh"]

    home.remove()

    assert home.command == expected


@pytest.mark.parametrize(
    ("keys", "expected"), [(EXISTING, "echo LATER"), ('script = "other.sh"', "echo FIRST")]
)
def test_a_script_that_is_given_back_is_the_latest_only_where_it_is_wrapped(keys, expected):
    home = PaperHome()
    own_line(home, SCRIPT, "echo FIRST")
    home.deploy("")
    home.write(SCRIPT, "echo LATER")
    home.deploy("")

    home.deploy(keys)

    assert home.files[SCRIPT][0] == expected


@pytest.mark.parametrize("unwrapped_by_hand", [False, True])
def test_under_a_wrap_remove_brings_back_the_latest_line_though_the_first_can_run(unwrapped_by_hand):
    home = PaperHome()
    a_later_line_that_two_deploys_replaced(home)
    home.deploy('wrap.command = "echo spread"')
    if unwrapped_by_hand:
        home.set_line(BESIDE)

    home.remove()

    assert home.command == "~/line.sh"


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("KEY=s3cret line --x=1 https://a/?b=1", "KEY=… line --x=1 https://a/?b=1"),
        ('A=\'s3 cret\' B="s3 \\" cret" C=s3\\ cret line', "A=… B=… C=… line"),
        ("export T=s3cret; env U=s3cret line", "export T=…; env U=… line"),
    ],
)
def test_a_report_hides_the_values_of_variables(command, shown):
    assert without_values(command) == shown


def test_a_tool_that_wraps_fleets_command_is_wrapped_whole():
    home = PaperHome()
    own_line(home)
    home.deploy(EXISTING)
    home.set_line(around := f"tee ~/last.json | {home.command}")

    home.deploy()

    assert home.command == wrapping(around)


def test_a_script_that_the_line_to_bring_back_runs_outlives_the_wrap():
    home = PaperHome()
    own_line(home)
    home.deploy(EXISTING)
    home.set_line(around := f"tee ~/last.json | {home.command}")
    home.deploy()
    home.deploy("")

    home.remove()

    assert (home.command, BESIDE in home.files, SCRIPT in home.files) == (around, True, False)


@pytest.mark.parametrize(
    ("story", "warns"),
    [
        (they_moved_to_a_new_script, False),
        (a_new_line_was_written_into_fleets_script, False),
        (a_later_line_that_two_deploys_replaced, True),
    ],
)
def test_remove_points_to_a_later_line_only_if_there_is_one(story, warns):
    home = PaperHome()
    story(home)

    assert any("your later line" in each.message for each in home.remove().findings) == warns


def test_a_line_that_remove_unwraps_is_not_called_replaced_when_the_state_is_gone():
    home = PaperHome()
    the_state_is_gone(home)

    plan = home.remove()

    assert [after_replacing(step, plan, "", "").check for step in plan.steps] == ["state", "state"]


def test_a_new_line_in_fleets_script_is_not_blamed_on_the_inventory():
    home = PaperHome()
    a_new_line_was_written_into_fleets_script(home)

    assert [each.finding.message for each in differences(home.deploy_plan(), "", "")] == [
        "fleet's script moves to ~/.claude/fleet-statusline-2.sh",
        f"statusLine in {SETTINGS} does not wrap your line yet",
        f"{BESIDE} was edited on the host",
    ]


@pytest.mark.parametrize("undo", [PaperHome.remove, PaperHome.rollback, lambda home: home.deploy(EXISTING)])
@pytest.mark.parametrize("member", ["statusLine", "hooks"])
def test_a_script_that_some_command_still_names_is_not_deleted(undo, member):
    home = PaperHome()
    home.deploy("")
    home.write(SETTINGS, json.dumps(home.settings | {member: {"command": f"tee log | {SCRIPT}"}}))

    findings = undo(home).findings

    assert SCRIPT in home.files
    assert any(f"{SCRIPT} stays, since" in each.message for each in findings)


def test_a_script_name_that_would_replace_the_wrapped_line_is_refused():
    home = PaperHome()
    own_line(home, SCRIPT)

    with pytest.raises(Failed, match="also where fleet's script would go"):
        home.deploy(f'{EXISTING}\nscript = "statusline.sh"')


def test_the_script_is_the_same_whatever_it_wraps_and_holds_no_secret(tmp_path):
    (tmp_path / "line.sh").write_text("TOKEN=dummy")
    scripts = set()
    for keys in EXISTING, 'wrap.command = "TOKEN=dummy line"', 'wrap.file = "line.sh"':
        home = PaperHome(tmp_path)
        home.set_line("TOKEN=dummy line")
        home.deploy(keys)
        scripts.add(home.files[BESIDE])
        assert {mode for text, mode in home.files.values() if "dummy" in text} <= {"600", "700"}

    assert len(scripts) == 1


@pytest.mark.parametrize(
    ("theirs", "keys", "expected"),
    [
        ({}, 'layout = "dashboard"', {}),
        (None, 'layout = "dashboard"', {"refreshInterval": 30}),
        ({}, 'projects."/srv".layout = "dashboard"', {"refreshInterval": 30}),
        ({"padding": 2, "refreshInterval": 5}, "", {"padding": 2, "refreshInterval": 5}),
        (
            {"padding": 2, "refreshInterval": 5},
            "padding = 0\nrefresh_interval = 9",
            {"padding": 0, "refreshInterval": 9},
        ),
        (
            {"padding": "2", "refreshInterval": 0, "hideVimModeIndicator": True},
            "",
            {"hideVimModeIndicator": True},
        ),
    ],
    ids=["fallback", "no line", "a project", "theirs", "the inventory's", "invalid"],
)
def test_the_members_beside_a_wrapped_command(theirs, keys, expected):
    home = PaperHome()
    if theirs is not None:
        own_line(home, **theirs)

    home.deploy(f"{EXISTING}\n{keys}")

    assert home.settings["statusLine"] == {"type": "command", "command": home.command, **expected}


def test_the_script_fits_the_padding_of_the_line_that_it_wraps():
    scripts = []
    for members, keys in ({"padding": 2}, ""), ({}, "padding = 2"), ({}, ""):
        home = PaperHome()
        own_line(home, **members)
        home.deploy(f"{EXISTING}\n{keys}")
        scripts.append(home.files[BESIDE])

    assert scripts[0] == scripts[1] != scripts[2]
