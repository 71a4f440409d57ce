import pytest

from fleet.inventory.select import select, select_one
from tests.inventory.reading import inventory, mistakes_of

FLEET = inventory("""
    groups = {prod = {}, empty = {}, solo = {}, ci-1 = {}}
    hosts."web-[1:2]".groups = ["prod"]
    hosts."db.example.com".groups = ["prod", "ci-1"]
    hosts."ci-[1:3]" = {}
    hosts.solo.groups = ["solo"]
""")


@pytest.mark.parametrize(
    ("targets", "exclude", "names"),
    [
        ("", "", "web-1 web-2 db.example.com ci-1 ci-2 ci-3 solo"),
        ("ci-2 web-1 web-1", "", "web-1 ci-2"),
        ("prod", "web-2", "web-1 db.example.com"),
        ("", "prod ci-*", "solo"),
        ("*-[13]", "", "web-1 ci-1 ci-3"),
        ("ci-[2:3]", "", "ci-2 ci-3"),
        ("solo", "", "solo"),
    ],
)
def test_targets_give_each_host_once_in_the_files_order(targets, exclude, names):
    assert [host.name for host in select(FLEET, targets.split(), exclude.split())] == names.split()


@pytest.mark.parametrize(
    ("targets", "exclude", "words"),
    [
        ("prd", "", 'did you mean "prod"?'),
        ("db", "", 'did you mean "db.example.com"?'),
        ("gpu-1", "", "for a new host: `fleet add gpu-1 -i inventory.toml`"),
        ("web-1,web-2", "", "put spaces between targets"),
        ("gpu-*", "", 'no host matches "gpu-*"'),
        ("ci-[2:4]", "", "unknown host ci-4"),
        ("ci-[1:999999999]", "", "more hosts than the inventory has"),
        ("empty", "", "has no hosts"),
        ("ci-1", "", "both a host and a group"),
        ("", "prd", "--exclude: unknown host or group"),
        ("web-1", "prod", "leaves no host"),
    ],
)
def test_a_target_that_names_nothing_certain_is_a_mistake(targets, exclude, words):
    (mistake,) = mistakes_of(select, FLEET, targets.split(), exclude.split())
    assert words in mistake


def test_an_inventory_without_hosts_selects_none():
    assert "has no hosts; add some with `fleet add " in mistakes_of(select, inventory(""), [], [])[0]


def test_a_command_for_one_host_refuses_several():
    assert select_one(FLEET, "db*").name == "db.example.com"
    assert '"prod" is 3 hosts' in mistakes_of(select_one, FLEET, "prod")[0]
