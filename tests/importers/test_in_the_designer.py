"""What is pasted into the designer's page comes out as it does on the command line."""

import json
import tomllib

import pytest

from fleet.designer import exchange
from fleet.designer.drafts import Draft
from fleet.errors import InputError
from fleet.inventory.load import parse
from tests.support.command import run_fleet

INVENTORY = '[hosts.web]\n[segments.commit]\ntext = "mine"\n'
SETTINGS = {"lines": [[{"type": "git-sha"}, {"type": "custom-command", "commandPath": "uptime -p"}]]}


@pytest.mark.parametrize(
    ("kind", "text", "is_refused"),
    [
        ("ps1", r"at \h [$(uptime)] $(git rev-parse --short HEAD) \j", False),
        ("ps1", 'eval "$(starship init bash)"', True),
        ("ps1", "alias d='date +%m'", True),
        ("ccstatusline", "\ufeff" + json.dumps(SETTINGS, indent="\t"), False),
    ],
)
def test_the_same_tables_and_notes_or_the_same_refusal(tmp_path, kind, text, is_refused):
    (path := tmp_path / "inventory.toml").write_text(INVENTORY)
    (tmp_path / "pasted").write_text(text)
    run = run_fleet("import", kind, "pasted", "--json", cwd=tmp_path)
    draft = Draft(path, tomllib.loads(INVENTORY), parse(INVENTORY, path), ())
    if is_refused:
        with pytest.raises(InputError) as refusal:
            exchange.imported(draft, text)
        assert (run.code, refusal.value.mistakes[0].message in run.out + run.err) == (2, True)
        assert "fleet " not in refusal.value.mistakes[0].hint  # the page has no command line
        return
    page, printed = exchange.imported(draft, text), tomllib.loads(run.json["toml"])
    assert {each["keys"]: each["value"] for each in page["edits"]} == {
        (section, name): keys for section in printed for name, keys in printed[section].items()
    }
    assert list(page["notes"]) == run.json["notes"]
    assert 'command = "uptime' in page["notes"][-1]
