import os
from pathlib import Path

import pytest

from fleet.importers.ps1 import from_ps1
from fleet.inventory.load import load
from tests.inventory.reading import inventory, mistakes_of
from tests.support.command import FLEET, run_fleet

PROMPT = r"\e[31m\u \w \j"


@pytest.fixture
def home():
    return Path(os.environ["HOME"])


def kinds(loaded, layout):
    return [segment.kind.name for segment in loaded.layouts[layout].segments]


def test_stdout_is_toml_that_can_follow_any_inventory_and_the_notes_go_to_stderr():
    run = run_fleet("import", "ps1", "--text", PROMPT, "--name", "1-mine")
    assert kinds(inventory("[hosts.web]\nport = 22" + run.out), "1-mine") == ["host", "user", "dir"]
    assert (run.code, run.err) == (0, "note: left out the number of jobs\n")


def test_printed_tables_do_not_take_the_inventorys_own_segment_for_a_built_in_one(home):
    (home / "inventory.toml").write_text(mine := '[segments.commit]\ntext = "mine"\n')
    printed = run_fleet("import", "ps1", "--text", "$(git rev-parse --short HEAD)").out
    assert kinds(inventory(mine + printed), "ps1") == ["host", "commit"]


def test_the_first_startup_file_that_sets_a_prompt_is_taken(home):
    assert "none of ~/.zshrc" in run_fleet("import", "ps1").err
    (home / ".zshrc").write_text("ZSH_THEME=bira")
    assert "the theme bira" in run_fleet("import", "ps1").err
    (home / ".bashrc").write_text("alias l=ls")
    (home / ".bash_profile").write_bytes(b"\xef\xbb\xbfPS1='\\W'\r\n")
    (home / ".profile").write_text("PS1='\\w'")
    found = run_fleet("import", "ps1", "--json").json
    assert (found["source"], found["toml"]) == (
        f"{home}/.bash_profile",
        '[layouts.ps1]\nrows = ["host folder"]\n',
    )
    assert "the theme bira" in found["notes"][0]


def test_ccstatuslines_settings_come_from_their_usual_place_or_from_stdin(home):
    path = home / ".config/ccstatusline/settings.json"
    assert "fleet import ccstatusline FILE" in run_fleet("import", "ccstatusline").err
    path.parent.mkdir(parents=True)
    path.write_text('{"lines": [[{"type": "git-branch"}]]}')
    piped = run_fleet("-c", '"$0" import ccstatusline - < "$1"', FLEET, path, program="sh")
    assert kinds(inventory(piped.out), "ccstatusline") == ["host", "branch"]
    assert run_fleet("import", "ccstatusline").out == piped.out.replace("stdin", str(path))


@pytest.mark.parametrize("kind", ["ps1 /dev/zero", "ccstatusline - < /dev/zero"])
def test_more_than_8_mb_is_refused(kind):
    run = run_fleet("-c", f'"$0" import {kind}', FLEET, program="sh")
    assert (run.code, "limit of 8 MB" in run.err) == (2, True)


def test_write_adds_the_tables_once_and_takes_no_name_that_is_in_use(home):
    arguments, path = ("import", "ps1", "--text", PROMPT, "--write"), home / "inventory.toml"
    assert "no inventory" in run_fleet(*arguments).err
    path.write_bytes(mine := b'# Mine.\r\n[segments.ps1_user]\r\ntext = "x"')
    assert "fleet preview --layout ps1" in run_fleet(*arguments).err
    written = path.read_bytes()
    assert written.startswith(mine)
    assert written.count(b"\n") == written.count(b"\r\n")
    assert kinds(load(path), "ps1") == ["host", "user", "dir"]
    again = run_fleet(*arguments)
    assert (again.code, "has [layouts.ps1] already" in again.err, path.read_bytes()) == (2, True, written)


@pytest.mark.parametrize(("name", "words"), [("standard", "is a preset"), ("a b", "not a plain name")])
def test_a_name_that_would_do_harm_is_refused(name, words):
    assert words in mistakes_of(from_ps1, PROMPT, name)[0]
