import os
import re
import subprocess

import pytest

from fleet.catalogue import SEGMENTS
from fleet.catalogue.agents import AGENTS, CLAUDE, VERBOO
from fleet.report.prompt import request_for
from tests.inventory.reading import only_host
from tests.script.harness import plain
from tests.support.command import run_fleet
from tests.support.needs import REPOSITORY
from tests.support.results import write


def request(rows, more="", agent=CLAUDE):
    host = only_host(f'[layouts.mine]\nrows = {rows}\n[hosts.web]\nlayout = "mine"\n{more}')
    return request_for(host.look, host, agent, ["web"])


@pytest.mark.parametrize(
    "kind", [kind for kind in SEGMENTS.values() if kind.name != "host"], ids=lambda kind: kind.name
)
def test_each_segment_is_described_with_the_fields_that_it_reads(kind):
    text = request([kind.name])
    assert [words for words in (kind.summary, *kind.fields) if words not in text] == []


def test_a_request_has_the_rows_in_order_and_what_the_inventory_changed():
    text = request(
        ["note > clock", "five_hour"],
        """
        color = 208
        badge = "PROD"
        badge_color = "red"
        style = "powerline"
        refresh_interval = 5
        projects."/srv".layout = "minimal"
        [segments]
        note = { text = 'say "hi"', color = "dim", suffix = "!" }
        five_hour = { countdown = false, warn = 55, prefix = "" }
        """,
    )
    expected = [
        *(
            "2 rows",
            "powerline",
            'name "web", in colour 208 (ANSI 38;5;208)',
            '"PROD", as a filled block in red',
        ),
        *(
            r'"say \"hi\""',
            'Put "!" after it',
            "as dim text",
            "Row 1, aligned to the right",
            '"%H:%M"',
            "Row 2",
        ),
        *("yellow: 55", "Do not show when", '"/srv" or below it', "last part", "`refreshInterval` to 5"),
    ]
    places = [text.index(words) for words in expected]
    assert places == sorted(places)
    assert [words for words in ("5h", "Cells in the bar") if words in text] == []


def test_a_request_has_the_rules_that_keep_a_line_alive():
    text = request(["dir"], "padding = 2")
    rules = (
        "absent or null",
        "$COLUMNS is set, fit each row into 8 cells less",
        "--no-optional-locks",
        "exit with 0",
    )
    assert [rule for rule in rules if rule not in text] == []


def test_a_request_for_verboo_leaves_out_what_it_lacks():
    rows = ["worktree > clock", "effort pr version level", "cost"]
    more = 'refresh_interval = 5\n[segments.level]\nfield = "effort.level"'
    lacking = (
        "git_worktree",
        "effort",
        "pr.",
        "version",
        "COLUMNS is set",
        "aligned",
        "refreshInterval",
        "Row 3",
    )
    assert [words for words in lacking if words not in request(rows, more)] == []
    text = request(rows, more, VERBOO)
    assert [words for words in lacking if words in text] == []
    assert [words for words in ("2 rows", "`worktree.name`", "local time", "cost") if words not in text] == []


@pytest.mark.parametrize(
    ("agent", "style", "rows"),
    [
        ("claude", "plain", ["dir branch > model", "cost", "note"]),
        ("verboo", "block", ["folder effort model"]),
        ("claude", "powerline", ["dir > model"]),
        ("claude", "plain", [" ".join(SEGMENTS)]),
    ],
)
def test_the_expected_output_is_what_the_real_script_prints_for_an_empty_payload(
    tmp_path, agent, style, rows
):
    inventory = write(
        tmp_path / "inventory.toml",
        f"""
        hosts.web = {{ layout = "mine", style = "{style}", badge = "PROD", agents = {list(AGENTS)} }}
        layouts.mine = {{ rows = {rows}, separator = "|" }}
        segments = {{ note.text = "hi", disk.timeout_ms = 5000 }}
        """,
    )
    arguments = ("web", "--agent", agent, "-i", inventory)
    script = write(tmp_path / "script.sh", run_fleet("render", *arguments).out)
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    printed = subprocess.check_output(
        ["bash", script], input="{}", cwd="/", env=environment, encoding="utf-8"
    )

    expected = "".join(re.findall(r"(?m)^    (.*\n)", run_fleet("prompt", *arguments).out))

    # The script runs outside tmux and with nobody signed in, so those items have no value.
    pattern = re.sub(r"<\w+>", "[^|]+", re.escape(re.sub(r"\|(tmux <tmux>|<account>)", "", expected)))
    assert re.fullmatch(pattern, plain(printed)), (expected, printed)
    assert ("<clock>" in expected) == ("clock" in rows[0])


def test_a_preset_needs_no_inventory_and_a_host_does():
    assert "3 rows" in run_fleet("prompt", "--layout", "dashboard").out
    assert 'did you mean "ops"?' in run_fleet("prompt", "--layout", "opss").err
    assert "no inventory" in run_fleet("prompt", "web-01").err
    found = run_fleet("prompt", "gpu-01", "-i", REPOSITORY / "inventory.example.toml", "--json").json
    assert (found["layout"], '"gpu-01", in colour 208' in found["prompt"]) == ("standard", True)
