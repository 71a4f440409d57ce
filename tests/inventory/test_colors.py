import subprocess
from itertools import combinations

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fleet.catalogue.colors import luminance, oklab, parse_color, rgb
from fleet.inventory.coloring.clashes import clashes, helpful_pins
from fleet.inventory.coloring.likeness import distance, look_alike
from fleet.inventory.coloring.machines import Coloring, Machine
from fleet.inventory.coloring.palette import CKSUM_COLORS, LEGIBLE_COLORS, SPARE_COLORS, cksum, cksum_color
from tests.inventory.reading import hosts
from tests.support.needs import need_program

LABELS = st.text("abcdef0123-", min_size=1, max_size=6)
WISHES = st.sampled_from(["distinct"] * 30 + ["cksum"] * 6 + [*CKSUM_COLORS, *SPARE_COLORS[:4]])
FLEETS = st.dictionaries(LABELS, WISHES, min_size=1, max_size=24)


def coloring(wishes, **lock):
    machines = {label: Machine(label, {label: wish}) for label, wish in wishes.items()}
    return Coloring(machines, {name: parse_color(color) for name, color in lock.items()})


def numbered(count, wish="distinct"):
    return {f"web-{number:02}": wish for number in range(1, count + 1)}


def alike_pairs(colors):
    return sum(look_alike(*pair) for pair in combinations(colors.values(), 2))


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
def test_every_colour_that_fleet_picks_is_legible_on_dark_and_light(background):
    assert len({rgb(color) for color in LEGIBLE_COLORS}) == 56
    for color in *SPARE_COLORS, *LEGIBLE_COLORS:
        darker, lighter = sorted([luminance(color), luminance(parse_color(background))])
        assert (lighter + 0.05) / (darker + 0.05) >= 3, color.name


@pytest.mark.parametrize("pin", ['"red"', "1"])
def test_a_later_pinned_host_takes_a_colour_from_a_distinct_one_however_spelled(pin):
    found = hosts(f'hosts.web-02.color = "distinct"\nhosts.b.color = {pin}')
    assert not look_alike(found["web-02"].color, found["b"].color)


def test_by_default_app_db_and_staging_get_colours_with_three_names():
    found = hosts("[hosts.app]\n[hosts.db]\n[hosts.staging]")
    assert cksum_color("db") == cksum_color("staging")
    assert [host.color.name for host in found.values()] == ["red", "magenta", "green"]


@given(st.lists(LABELS, unique=True, max_size=12))
def test_no_two_of_a_dozen_hosts_look_alike(labels):
    assert alike_pairs(coloring(dict.fromkeys(labels, "distinct")).colors) == 0


@given(FLEETS)
def test_a_distinct_host_leaves_its_cksum_colour_only_for_a_cause_and_gets_one_of_its_own(wishes):
    colors = coloring(wishes).colors
    for label, wish in wishes.items():
        others = [color for other, color in colors.items() if other != label]
        if wish != "distinct":
            assert colors[label] == (cksum_color(label) if wish == "cksum" else wish)
        else:
            assert colors[label] not in others
            assert colors[label] == cksum_color(label) or any(
                look_alike(cksum_color(label), each) for each in others
            )


def test_a_host_whose_own_colours_are_taken_gets_the_furthest():
    pins = {color.name: color for color in CKSUM_COLORS}
    given_one = coloring(pins | {"staging": "distinct"}).colors["staging"]
    clearance = {color: min(distance(color, pin) for pin in CKSUM_COLORS) for color in LEGIBLE_COLORS}
    assert clearance[given_one] == max(clearance.values())


def test_a_retired_colour_goes_to_another_only_when_no_unused_one_is_left():
    assert cksum_color("web-01").name == "cyan"
    names = [
        [color.name for color in coloring(numbered(count), gone="cyan").colors.values()]
        for count in (1, 59, 60)
    ]
    assert [each.count("cyan") for each in names] == [0, 0, 1]
    assert len(set(names[2])) == 60


@pytest.mark.parametrize(("spelling", "place"), [("#ffffff", (1, 0, 0)), ("#ff0000", (0.628, 0.225, 0.126))])
def test_oklab_has_its_published_values(spelling, place):
    assert oklab(parse_color(spelling)) == pytest.approx(place, abs=0.001)


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("magenta", 165, True),
        ("5", 201, True),
        ("red", 160, True),
        (169, 132, True),
        ("red", "1", True),
        ("blue", "cyan", False),
        ("magenta", 28, False),
    ],
)
def test_which_colours_look_alike(one, other, alike):
    one, other = parse_color(one), parse_color(other)
    assert look_alike(one, other) == look_alike(other, one) == alike


def test_clashes_are_shared_colours_and_look_alikes_that_touch_an_unpinned_host():
    wishes = dict.fromkeys("abcde", "distinct") | dict.fromkeys("fg", parse_color("green"))
    found = clashes(coloring(wishes, a=138, b=169, c=132, d="blue", e=4))
    assert [(each.names, each.fault) for each in found] == [
        (["d", "e"], "share the colour blue"),
        (["a", "b", "c"], "have colours that look alike"),
    ]


@settings(max_examples=40)
@given(FLEETS, st.dictionaries(LABELS, st.sampled_from([color.name for color in SPARE_COLORS])))
def test_offered_pins_leave_fewer_look_alikes_and_change_no_pin(wishes, lock):
    before = coloring(wishes, **lock)
    pins = helpful_pins(before, wishes)
    assert all(isinstance(wishes[label], str) for label in pins)
    assert not pins or alike_pairs(coloring(wishes | pins, **lock).colors) < alike_pairs(before.colors)


@pytest.mark.parametrize(
    ("count", "rule", "cured"), [(10, "cksum", True), (24, "cksum", False), (24, "distinct", False)]
)
def test_pins_are_offered_also_where_they_cannot_set_all_hosts_apart(count, rule, cured):
    before = coloring(numbered(count, rule))
    after = coloring(numbered(count, rule) | helpful_pins(before, before.machines))
    assert alike_pairs(after.colors) < alike_pairs(before.colors)
    assert (clashes(after) == []) == cured
