"""The plugin and the theme as things that fleet owns, and what verify says of them. No client is booted."""

import json

import pytest

from fleet.host.checks.frame import check_frame
from fleet.host.checks.plugin import check_plugin
from fleet.host.facts.facts import Client
from fleet.host.facts.variables import SIMPLE, Export, Variables
from fleet.host.planning.replacing import after_replacing
from fleet.rendering.plugin import ANSWER, HOOKS, MANIFEST, MODULE, THEME_FILE
from tests.host.paper_home import SETTINGS as PAPER_SETTINGS
from tests.host.paper_home import PaperHome
from tests.support.command import run_fleet
from tests.support.results import (
    SETTINGS,
    STATE,
    client_of,
    edit_settings,
    report,
    snapshot,
    without_backups,
    write,
)

ALL = 'remind = true\nconfirm = "Bash(*migrate*)"\nframe = true'
MANAGED = "etc/claude-code/managed-settings.json"
OFF = {"enabledPlugins": {"fleet-host@skills-dir": False}}


@pytest.fixture
def host(lab):
    host = lab.host("web-01")
    host.stand_in("claude", client_of("2.1.358"))
    return host


def deploy(lab, keys=ALL):
    lab.inventory(f"[hosts.web-01]\n{keys}")
    return report(lab, "deploy")


def entries(host):
    return {str(path.relative_to(host.home / ".claude")) for path in (host.home / ".claude").rglob("*")}


def theme(host):
    """The member, and the base of fleet's file."""
    file = host.home / ".claude" / THEME_FILE
    member = json.loads((host.home / SETTINGS).read_text()).get("theme")
    return member, json.loads(file.read_text())["base"] if file.exists() else None


def findings_for(keys, managed=(), **observed):
    home = PaperHome()
    home.deploy(keys)
    subject = home.subject(managed, **observed)
    return [*check_plugin(subject), *check_frame(subject)]


def test_each_key_brings_its_files_and_takes_them_away_with_their_folders(lab, host):
    deploy(lab, "")
    plain = entries(host)
    assert plain == {"settings.json", "statusline.sh"}

    lab.inventory(f"[hosts.web-01]\n{ALL}")
    said = report(lab, "diff").said("drift")
    assert [said.count(f"now asks for {each}") for each in ("remind", "frame", "confirm")] == [1, 1, 1]
    assert report(lab, "deploy").checks("warning") == set()
    assert {ANSWER, HOOKS, MANIFEST, MODULE, THEME_FILE} < entries(host)
    assert report(lab, "verify").status == "ok"
    whole = snapshot(host.home / ".claude")

    deploy(lab, "remind = true")
    assert {MANIFEST, "themes"} & entries(host) == {MANIFEST}
    report(lab, "rollback", "web-01")
    assert snapshot(host.home / ".claude") == whole

    deploy(lab, "")
    assert (entries(host), theme(host)) == (plain, (None, None))


@pytest.mark.parametrize("loses_its_state", [False, True])
def test_remove_leaves_their_skills_and_brings_their_theme_back(lab, host, loses_its_state):
    write(host.home / ".claude/skills/mine/SKILL.md", "mine")
    write(host.home / SETTINGS, '{\n\t"theme": "light-daltonized"\n}')
    before, folders = snapshot(host.home), entries(host)
    assert (
        deploy(lab, f'{ALL}\nwrap.command = "echo wrapped"' * loses_its_state or ALL).checks("warning")
        == set()
    )
    assert theme(host) == ("custom:fleet-host", "light-daltonized")
    if loses_its_state:
        (host.home / STATE).unlink()

    report(lab, "remove", "web-01")

    assert (theme(host), entries(host)) == (("light-daltonized", None), folders)
    assert loses_its_state or without_backups(host.home) == before


@pytest.mark.parametrize("undoing", ["remove", "deploy"])
def test_what_the_inventory_has_dropped_goes_even_if_the_state_is_gone(undoing):
    home = PaperHome()
    home.write(PAPER_SETTINGS, '{"theme": "light"}')
    home.deploy(ALL)
    home.lose_state()
    home.write(f"~/.claude/{MODULE}", edited := home.files[f"~/.claude/{MODULE}"][0] + "// mine")
    home.inventory("")

    plan = getattr(home, undoing)()

    assert (home.settings["theme"], [path for path in home.visible if "fleet-host" in path]) == ("light", [])
    assert (edited, "755") in home.files.values()
    [said] = {after_replacing(step, plan, "", "").message for step in plan.steps if step.before.backup}
    assert "no record of its files" in said


def test_a_later_theme_is_drift_and_then_the_new_base(lab, host):
    deploy(lab)
    assert theme(host) == ("custom:fleet-host", "dark")
    edit_settings(host.home, theme="light")

    assert "drifted  another theme was chosen on the host" in lab.fleet("diff").out
    assert "builds on your theme" in report(lab, "deploy").said("drift")
    assert theme(host) == ("custom:fleet-host", "light")
    assert lab.fleet("remove", "web-01").out.count("removed frame") == 1
    assert theme(host) == ("light", None)


def test_a_saved_theme_that_cannot_be_a_base_leaves_the_member_absent(lab, host):
    write(host.home / ".claude.json", '{"theme": "auto"}')

    assert deploy(lab).checks("warning") == {"frame"}

    assert (theme(host)[0], report(lab, "diff").status) == (None, "ok")


def test_the_theme_that_an_older_client_saved_is_the_base_and_nothing_else_of_that_file_shows(lab, host):
    write(host.home / ".claude.json", '{"theme": "light-ansi", "oauthAccount": "s3cret"}')

    assert "s3cret" not in deploy(lab).text

    assert theme(host) == ("custom:fleet-host", "light-ansi")
    assert report(lab, "diff").status == "ok"


@pytest.mark.parametrize("theirs", ["auto", "custom:mine"])
def test_a_theme_that_cannot_be_a_base_is_left_alone_with_a_warning(theirs):
    home = PaperHome()
    home.write(PAPER_SETTINGS, json.dumps({"theme": theirs}))
    home.deploy(ALL)

    [finding] = check_frame(home.subject())

    assert (finding.level, theirs in finding.message, home.settings["theme"]) == ("warning", True, theirs)


def test_a_folder_of_that_name_that_is_not_fleets_is_refused(lab, host):
    write(host.home / ".claude/skills/fleet-host/notes/SKILL.md", "mine")
    before = snapshot(host.home, times=True)

    assert "~/.claude/skills/fleet-host is not fleet's" in deploy(lab).said("plugin")
    report(lab, "remove", "web-01")

    assert snapshot(host.home, times=True) == before


def test_skills_in_a_dotfiles_repository_get_one_hint_and_keep_their_folder(lab, host):
    host.run(
        "git init -q dotfiles && mkdir dotfiles/skills .claude && ln -s ../dotfiles/skills .claude/skills"
    )

    assert deploy(lab).said("drift").count("~/.claude/skills leads into the git repository ~/dotfiles") == 1
    report(lab, "remove", "web-01")

    assert list((host.home / ".claude/skills").iterdir()) == []


def test_a_deploy_that_fails_its_test_leaves_no_folder(lab, host):
    write(lab.directory / "templates/segments/dir.sh.j2", "segment_dir() { echo oops >&2; }")
    (host.home / ".claude").mkdir()

    assert deploy(lab).checks("error") == {"degradation"}
    assert entries(host) == set()


def test_verboo_gets_none_of_it():
    home = PaperHome()

    home.deploy(f'{ALL}\nagents = "verboo"')

    assert set(home.visible) == {"~/.verboo/settings.json", "~/.verboo/statusline.sh"}


@pytest.mark.parametrize(
    ("version", "keys", "level", "said"),
    [
        ("2.1.156", 'confirm = "Bash"', "warning", "older than 2.1.287, so remind cannot work"),
        ("2.1.286", ALL, "warning", "older than 2.1.287, so remind cannot work"),
        ("2.1.286", 'confirm = "Bash"\nremind = false', None, ""),
        ("2.1.118", "frame = true", "warning", "older than 2.1.119, so there is no frame"),
    ],
)
def test_each_client_that_is_too_old(version, keys, level, said):
    findings = findings_for(keys, clients={"claude": Client("claude", version)})

    assert [(each.level, said in each.message) for each in findings] == [(level, True)] * bool(level)


def test_deploy_and_verify_name_what_stands_in_the_way(lab):
    lab.host("web-01", env={SIMPLE: "1"}).stand_in("claude", client_of("2.1.118"))

    for result in deploy(lab), report(lab, "verify"):
        assert (result.code, result.checks("warning")) == (0, {"client", "plugin", "frame"})


@pytest.mark.parametrize(
    ("variables", "level"),
    [
        (Variables({SIMPLE: "true"}), "warning"),
        (Variables({}, [Export("~/.profile", SIMPLE, "1")]), "warning"),
        (Variables({SIMPLE: "0"}), None),
    ],
)
def test_in_simple_mode_the_client_loads_no_plugin(variables, level):
    assert [each.level for each in findings_for(ALL, variables=variables)] == [level] * bool(level)


SKILLS = [{"source": "skills-dir"}]
ONLY_MANAGED_MODS = {"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": True}}}


@pytest.mark.parametrize(
    ("managed", "level", "said"),
    [
        ({"strictKnownMarketplaces": []}, "warning", "strictKnownMarketplaces in FILE"),
        ({"allowedMarketplaces": []}, "warning", "allowedMarketplaces in FILE"),
        ({"blockedMarketplaces": SKILLS}, "warning", "in blockedMarketplaces"),
        ({"strictPluginOnlyCustomization": ["mcp"]}, "warning", "sets strictPluginOnlyCustomization"),
        ({"enabledPlugins": {"fleet-host@ours": True}}, "warning", "names fleet-host@ours"),
        ({"pluginConfigs": ONLY_MANAGED_MODS}, "warning", "allowManagedModsOnly, so remind cannot"),
        ({"theme": "light"}, "warning", "FILE sets a theme of its own"),
        ({"strictKnownMarketplaces": SKILLS, "strictPluginOnlyCustomization": []}, None, ""),
        ({"enabledPlugins": 1, "pluginConfigs": [], "blockedMarketplaces": "skills-dir"}, None, ""),
    ],
)
def test_each_managed_setting_that_is_in_the_way(managed, level, said):
    findings = findings_for(ALL, [managed])

    assert [(each.level, said in each.message) for each in findings] == [(level, True)] * bool(level)


def test_a_hooks_folder_that_is_a_link_is_named_and_the_hint_mends_it(lab, host):
    deploy(lab)
    hooks = (host.home / ".claude" / HOOKS).parent
    hooks.symlink_to(hooks.rename(host.home / "hooks"))

    for result in report(lab, "deploy"), report(lab, "verify"):
        assert "~/.claude/skills/fleet-host/hooks is a link" in result.said("plugin")
    hooks.unlink()
    assert [report(lab, each).checks("warning") for each in ("deploy", "verify")] == [set(), set()]


def test_verify_names_the_files_that_keep_the_plugin_out(lab, host):
    deploy(lab)
    (host.home / ".claude" / HOOKS).unlink()
    write(host.system_root / MANAGED, '{"strictKnownMarketplaces": []}')
    edit_settings(host.home, **OFF)
    result = report(lab, "verify")
    assert (result.status, result.checks("warning")) == ("drifted", {"plugin", "managed", "drift"})
    assert result.said("plugin").count("~/.claude/settings.json switches fleet's plugin off") == 1
    assert f"{HOOKS} was deleted" in result.said("drift")


def test_a_projects_own_line_passes_only_while_the_plugin_can_name_the_host_there(lab, host):
    theirs = {"statusLine": {"type": "command", "command": "echo theirs"}}
    project = write(host.home / "api/.claude/settings.json", json.dumps(theirs))
    deploy(lab, 'remind = true\nprojects."~/api".badge = "API"')
    result = report(lab, "verify")
    assert (result.status, "shadowed" in result.checks("note")) == ("ok", True)

    project.write_text(json.dumps(theirs | OFF))
    result = report(lab, "verify")
    assert (result.checks("error"), "plugin" in result.checks("warning")) == ({"shadowed"}, True)

    project.write_text(json.dumps(theirs))
    (host.home / ".claude" / MODULE).unlink()
    assert report(lab, "verify").checks("error") == {"shadowed"}


def test_an_export_has_the_plugin_but_no_frame_and_survives_a_deploy_and_remove(lab, host):
    def export(keys):
        path = lab.inventory(f"[defaults]\n{keys}\n[hosts.web-01]")
        return run_fleet("export", "-i", path, "--to", host.home / ".claude")

    assert "frame" in export(ALL).out
    exported = snapshot(host.home)
    assert {MODULE, MANIFEST, THEME_FILE} & entries(host) == {MODULE, MANIFEST}
    assert "web-01" in host.run(f"FLEET_HOSTNAME=web-01 bash ~/.claude/{ANSWER} module").stdout

    assert report(lab, "deploy").checks("warning") == set()
    report(lab, "remove", "web-01")
    assert without_backups(host.home) == exported

    hooks = host.home / ".claude" / HOOKS
    hooks.write_text(hooks.read_text() + "\n")
    assert f"{hooks}: was not written by fleet export" in export("").err
    hooks.unlink()
    assert export("").code == 0
    assert entries(host) == {"settings.json", "statusline.sh"}


@pytest.mark.parametrize("deploys", [[], [ALL], ["", ALL]], ids=["none", "one", "the keys come later"])
def test_remove_leaves_the_plugin_that_stow_has_linked_from_dotfiles(lab, host, deploys):
    inventory = lab.inventory(f"[defaults]\n{ALL}\n[hosts.web-01]")
    run_fleet("export", "-i", inventory, "--to", host.home / "dotfiles")
    host.run(
        "mkdir -p .claude/skills && ln -s ../dotfiles/settings.json ../dotfiles/statusline.sh .claude && "
        "ln -s ../../dotfiles/skills/fleet-host .claude/skills"
    )
    exported = snapshot(host.home / "dotfiles")
    for keys in deploys:
        deploy(lab, keys)

    report(lab, "remove", "web-01")

    assert {ANSWER, MODULE, HOOKS, MANIFEST} < set(exported)
    assert snapshot(host.home / "dotfiles") == exported


def test_an_export_says_which_hosts_would_keep_a_plugin_that_they_do_not_ask_for(lab):
    hosts = "[hosts.same]\n[hosts.more]\nconfirm = 'Bash'\n[hosts.off]\nremind = false"
    said = run_fleet("export", "-i", lab.inventory(f"defaults.remind = true\n{hosts}"), "--to", "out").out

    assert [line for line in said.splitlines() if line.startswith("note")] == [
        "note: no deploy takes an export's plugin or rules away, so give off an export of their own",
    ]
