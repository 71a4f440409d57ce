import subprocess
from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fleet.catalogue.colors import luminance, oklab, parse_color, rgb
from fleet.inventory.coloring.likeness import far_apart_pins, look_alike, look_alikes
from fleet.inventory.coloring.palette import CKSUM_COLORS, SPARE_COLORS, assign_colors, cksum, cksum_color
from tests.inventory.reading import hosts
from tests.support.needs import need_program

LABELS = st.text("abcdef0123-", min_size=1, max_size=6)
WISHES = st.sampled_from(["distinct"] * 30 + ["cksum"] * 6 + [*CKSUM_COLORS, *SPARE_COLORS[:4]])
FLEETS = st.dictionaries(LABELS, WISHES, min_size=1, max_size=24).map(lambda fleet: list(fleet.items()))


@settings(max_examples=40)
@given(st.binary(max_size=300))
@example(b"")
@example(b"x" * 256)
@example("büro".encode())
def test_the_crc_is_that_of_the_cksum_program(data):
    printed = subprocess.run([need_program("cksum")], input=data, capture_output=True, check=True).stdout
    assert cksum(data) == int(printed.split()[0])


def test_the_colour_comes_from_the_label():
    found = hosts('[hosts."web-01.example.com"]\n[hosts.web-02]\n[hosts.x]\nlabel = "db-01"')
    assert [host.color.foreground for host in found.values()] == ["36", "31", "35"]


@pytest.mark.parametrize("background", ["#000000", "#1e1e1e", "#ffffff"])
def test_24_spare_colours_are_legible_on_dark_and_light(background):
    assert len({rgb(color) for color in SPARE_COLORS}) >= 24
    for color in SPARE_COLORS:
        darker, lighter = sorted([luminance(color), luminance(parse_color(background))])
        assert (lighter + 0.05) / (darker + 0.05) >= 3, color.name


@pytest.mark.parametrize("pin", ['"red"', "1"])
def test_a_later_pinned_host_takes_a_colour_from_a_distinct_one_however_spelled(pin):
    found = hosts(f'hosts.web-02.color = "distinct"\nhosts.b.color = {pin}')
    assert found["web-02"].color in SPARE_COLORS


def test_spare_colours_do_not_change_between_releases():
    found = hosts(
        'hosts."ci-[01:04]".color = "distinct"\nhosts.web-01.color = "cyan"\nhosts.web-02.color = "red"'
    )
    assert [host.color.name for host in found.values()][:4] == ["green", "yellow", "169", "28"]


@given(FLEETS)
def test_a_distinct_host_keeps_its_cksum_colour_if_free_and_else_gets_a_free_one(fleet):
    colors = assign_colors(fleet)
    pinned = [wish for _, wish in fleet if not isinstance(wish, str)]
    for index, (label, wish) in enumerate(fleet):
        taken = pinned + colors[:index]
        if wish != "distinct":
            assert colors[index] == (cksum_color(label) if wish == "cksum" else wish)
        else:
            assert colors[index] not in taken
            assert colors[index] == cksum_color(label) or cksum_color(label) in taken


@given(FLEETS, LABELS, st.sampled_from(["cksum", "distinct"]))
def test_appending_an_unpinned_host_changes_no_other(fleet, label, rule):
    assert assign_colors([*fleet, (label, rule)])[:-1] == assign_colors(fleet)


def test_once_the_colours_run_out_the_spare_ones_are_shared_evenly():
    uses = Counter(assign_colors([(f"h{number}", "distinct") for number in range(6 + 24 * 5)]))
    assert [uses[color] for color in (*CKSUM_COLORS, *SPARE_COLORS)] == [1] * 6 + [5] * 24


@pytest.mark.parametrize(("spelling", "place"), [("#ffffff", (1, 0, 0)), ("#ff0000", (0.628, 0.225, 0.126))])
def test_oklab_has_its_published_values(spelling, place):
    assert oklab(parse_color(spelling)) == pytest.approx(place, abs=0.001)


def test_three_pinks_look_alike_and_the_six_cksum_colours_do_not():
    pinned = [(color.name, color) for color in CKSUM_COLORS[:4]]
    pinks = [(label, "distinct") for label in ("ci-02", "ci-03", "ci-05")]
    assert [color.name for color in assign_colors(pinned + pinks)[4:]] == ["138", "169", "132"]
    assert look_alikes(pinned + pinks) == [[4, 5, 6]]
    assert look_alikes([(f"h{number}", "cksum") for number in range(50)]) == []


@settings(max_examples=40)
@given(FLEETS.map(lambda fleet: fleet[:10]))
def test_with_the_offered_pins_no_unpinned_host_looks_like_another(fleet):
    pins = far_apart_pins(fleet)
    assert all(isinstance(fleet[index][1], str) for index in pins)
    colors = assign_colors([(label, pins.get(index, wish)) for index, (label, wish) in enumerate(fleet)])
    for index, (_, wish) in enumerate(fleet):
        if isinstance(wish, str):
            assert sum(look_alike(colors[index], other) for other in colors) == 1


def test_no_pins_are_offered_to_more_hosts_than_can_be_set_apart():
    assert far_apart_pins([(f"h{number}", "distinct") for number in range(40)]) == {}
