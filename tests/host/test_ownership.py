"""The one answer to whose an item is, as a table."""

import json

import pytest

from fleet.rendering.plugin import MANIFEST
from fleet.rendering.seal import sealed
from tests.host.paper_home import SCRIPT, SETTINGS, PaperHome

KEYS = 'script = "statusline.sh"\nwrap.command = "a"\nconfirm = "Bash"\nframe = true'
WRAPPED, PLUGIN = "~/.claude/fleet-wrapped.sh", f"~/.claude/{MANIFEST}"
LINE, THEME, RULE = (f"{SETTINGS}#{part}" for part in ("statusLine", "theme", "permissions.ask:Bash"))


def untouched(home):
    pass


def deployed(home):
    home.deploy()


def the_state_is_gone(home):
    home.deploy()
    home.lose_state()


def edited(home):
    home.deploy()
    for path in SCRIPT, WRAPPED, PLUGIN:
        home.write(path, home.files[path][0] + "\n", home.files[path][1])
    home.set_line(home.command, padding=1)


def the_users(home):
    home.write(SCRIPT, "echo mine")
    home.write(SETTINGS, json.dumps({"theme": "light", "permissions": {"ask": ["Bash"]}}))
    home.set_line(SCRIPT)


def deployed_over_the_users(home):
    the_users(home)
    home.deploy()


def taken_over(home):
    home.deploy()
    the_users(home)


def exported(home):
    the_state_is_gone(home)
    beside = {path.removeprefix("~/.claude/"): home.files[path][0] for path in (WRAPPED, PLUGIN)}
    home.write(SCRIPT, sealed(home.files[SCRIPT][0], beside))


@pytest.mark.parametrize(
    ("story", "owners"),
    [
        (untouched, "absent absent absent absent absent absent"),
        (deployed, "fleet fleet fleet fleet fleet fleet"),
        (the_state_is_gone, "fleet fleet fleet fleet fleet user"),
        (edited, "edited edited edited edited fleet fleet"),
        (the_users, "user absent absent user user user"),
        (deployed_over_the_users, "fleet fleet fleet fleet fleet user"),
        (taken_over, "user fleet fleet user user fleet"),
        (exported, "export export export export export user"),
    ],
)
def test_each_items_owner(story, owners):
    home = PaperHome()
    home.inventory(KEYS)
    story(home)

    found = home.facts.owners

    assert [found[key].owner for key in (SCRIPT, WRAPPED, PLUGIN, LINE, THEME, RULE)] == owners.split()


@pytest.mark.parametrize("keys", ["", 'wrap = "existing"', KEYS])
@pytest.mark.parametrize("name", ["wrapped.sh", "wrapped.sh.bak", "wrapped-old.sh", "statusline-mine.sh"])
def test_a_file_of_the_users_is_not_fleets_for_its_name(name, keys):
    home = PaperHome()
    home.write(f"~/.claude/fleet-{name}", "my notes\ndeployed_hostname=''")
    before = home.visible
    home.inventory(keys)

    assert not home.remove().steps
    home.deploy()
    home.remove()

    assert home.visible == before


def test_a_plugin_and_a_theme_from_another_machines_dotfiles_stay():
    home = PaperHome()
    home.deploy("remind = true\nframe = true")
    home.lose_state()
    del home.files[SCRIPT]
    home.write(SETTINGS, json.dumps({"theme": home.settings["theme"]}))
    before = home.visible

    for keys in "", "remind = true\nframe = true":
        home.deploy(keys)
        home.remove()
        assert home.visible == before
