import pytest

from fleet.catalogue import SEGMENTS
from fleet.prompt import request_for
from tests.inventory.reading import only_host
from tests.support.command import run_fleet
from tests.support.needs import REPOSITORY


def request(rows, more=""):
    host = only_host(f'[layouts.mine]\nrows = {rows}\n[hosts.web]\nlayout = "mine"\n{more}')
    return request_for(host.look, host)


@pytest.mark.parametrize(
    "kind", [kind for kind in SEGMENTS.values() if kind.name != "host"], ids=lambda kind: kind.name
)
def test_each_segment_is_described_with_the_fields_that_it_reads(kind):
    text = request([kind.name])
    assert [
        words for words in (kind.summary, *(each.path for each in kind.fields)) if words not in text
    ] == []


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


def test_a_preset_needs_no_inventory_and_a_host_does():
    assert "3 rows" in run_fleet("prompt", "--layout", "dashboard").out
    assert 'did you mean "ops"?' in run_fleet("prompt", "--layout", "opss").err
    assert "no inventory" in run_fleet("prompt", "web-01").err
    found = run_fleet("prompt", "gpu-01", "-i", REPOSITORY / "inventory.example.toml", "--json").json
    assert (found["layout"], '"gpu-01", in colour 208' in found["prompt"]) == ("standard", True)
