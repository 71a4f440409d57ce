import os
from pathlib import Path

import pytest

from fleet.catalogue import PRESETS, THEMES
from fleet.inventory.load import load, load_or_bundled
from fleet.inventory.model import Endpoint
from tests.inventory.reading import hosts, inventory, mistakes_of, only_host


def rows(layout):
    return [([each.name for each in row.left], [each.name for each in row.right]) for row in layout.rows]


def test_a_name_alone_is_a_complete_host():
    host = only_host("[hosts.web-01]")
    assert (host.label, host.color.foreground, host.endpoint) == ("web-01", "36", Endpoint("web-01"))
    assert rows(host.look.layout) == [(["host", "dir", "branch", "model"], [])]
    assert (host.look.theme.name, host.look.style, host.look.badge) == ("default", "plain", "")
    assert [(setup.agent.name, setup.config_dirs) for setup in host.agents] == [("claude", ())]
    assert (host.script, host.check_identity, host.install_jq) == ("statusline.sh", True, True)


def test_the_host_beats_its_last_group_which_beats_the_first_which_beats_the_defaults():
    found = hosts("""
        defaults = {user = "default", port = 1, badge = "DEFAULT", padding = 1}
        groups.first = {user = "first", port = 2, badge = "FIRST"}
        groups.last = {user = "last", port = 3}
        hosts.a = {groups = ["first", "last"], user = "own"}
        hosts.b = {groups = ["last", "first"]}
    """)
    a, b = found["a"], found["b"]
    assert (a.endpoint.user, a.endpoint.port, a.look.badge, a.padding) == ("own", 3, "FIRST", 1)
    assert (b.endpoint.user, b.endpoint.port) == ("first", 2)


def test_empty_zero_and_false_override_like_any_value():
    host = only_host("""
        defaults = {badge = "PROD", padding = 2, install_jq = true, color = "red"}
        hosts.a = {badge = "", padding = 0, install_jq = false, color = 0}
    """)
    assert (host.look.badge, host.padding, host.install_jq, host.color.name) == ("", 0, False, "0")


def test_each_agent_inherits_its_config_dir_on_its_own():
    host = only_host("""
        defaults = {agents = ["claude", "verboo"], config_dir.verboo = "/opt//verboo/"}
        hosts.a.config_dir.claude = ["~/work", "~/home", "~/work/"]
    """)
    assert [setup.config_dirs for setup in host.agents] == [("~/work", "~/home"), ("/opt/verboo",)]


def test_projects_add_up_across_layers_and_inherit_each_hosts_own_look():
    found = hosts("""
        defaults.projects."/srv/api/" = {badge = "API", layout = "ops"}
        groups.g.projects."~/notes".layout = "minimal"
        hosts.a = {groups = ["g"], badge = "A", projects."/srv/./api".badge = "MINE"}
        hosts.b = {groups = ["g"], badge = "B"}
        hosts.c = {groups = ["g"], badge = "C"}
    """)
    looks = {
        name: [(each.path, each.look.badge, each.look.layout.name) for each in host.projects]
        for name, host in found.items()
    }
    assert looks == {
        "a": [("/srv/api", "MINE", "ops"), ("~/notes", "A", "minimal")],
        "b": [("/srv/api", "API", "ops"), ("~/notes", "B", "minimal")],
        "c": [("/srv/api", "API", "ops"), ("~/notes", "C", "minimal")],
    }


@pytest.mark.parametrize(
    ("written", "path"), [("/", "/"), ("//a//b/", "/a/b"), ("~", "~/"), ("~/a b/.", "~/a b")]
)
def test_a_project_path_has_one_spelling(written, path):
    assert only_host(f'[hosts.a.projects."{written}"]').projects[0].path == path


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("ci-[08:11]", ["ci-08", "ci-09", "ci-10", "ci-11"]),
        ("n[9:10].example.com", ["n9.example.com", "n10.example.com"]),
        ("r[a:b]-[1:2]", ["ra-1", "ra-2", "rb-1", "rb-2"]),
        ("192.0.2.[1:2]", ["192.0.2.1", "192.0.2.2"]),
    ],
)
def test_a_range_stands_for_hosts_in_order(pattern, names):
    assert [(host.name, host.endpoint.address) for host in inventory(f'[hosts."{pattern}"]').hosts] == [
        (name, name) for name in names
    ]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("web.example.com", "web"),
        ("192.0.2.1", "192.0.2.1"),
        ("2001:db8::1", "2001:db8::1"),
        ("1.a.org", "1"),
    ],
)
def test_the_label_is_the_name_up_to_its_first_dot_but_an_ip_address_whole(name, label):
    assert only_host(f'[hosts."{name}"]').label == label


@pytest.mark.parametrize("jump", ["bastion", "me@a:2222,b", "[2001:db8::1]:22", "ssh://me@example.com@a"])
def test_jump_takes_what_ssh_does(jump):
    assert only_host(f'hosts.a.jump = "{jump}"').endpoint.jump == jump


@pytest.mark.parametrize(
    ("loose", "exact"),
    [
        ('port = "2222"', "port = 2222"),
        ("port = 2222.0", "port = 2222"),
        ('color = "Red"', 'color = "red"'),
        ('color = "208"', "color = 208"),
        ('color = " Distinct"', 'color = "distinct"'),
        ('groups = "prod"', 'groups = ["prod"]'),
        ('agents = "Verboo"', 'agents = ["verboo"]'),
        ('transport = "OpenSSH"', 'transport = "openssh"'),
        ('layout = "Dashboard"', 'layout = "dashboard"'),
        ('install_jq = "No"', "install_jq = false"),
        ("label = 7", 'label = "7"'),
    ],
)
def test_values_as_people_type_them(loose, exact):
    start = "[groups.prod]\n[hosts.a]\n"
    assert only_host(start + loose) == only_host(start + exact)


def test_a_layout_gets_the_host_first_and_splits_at_the_arrow():
    layout = inventory('layouts.mine.rows = ["dir>clock", "> model"]').layouts["mine"]
    assert rows(layout) == [(["host", "dir"], ["clock"]), ([], ["model"])]


def test_a_tuned_segment_reaches_the_presets_and_keeps_its_other_defaults():
    layout = inventory('segments.context = {bar = true, prefix = "", color = "dim"}').layouts["compact"]
    context = layout.segments[-1]
    assert (context.options["bar"], context.options["bar_width"]) == (True, 10)
    assert (context.prefix, context.suffix, context.color.name) == ("", None, "dim")


def test_a_segment_of_ones_own_takes_its_kind_from_its_defining_key():
    layout = inventory("""
        segments.a.text = "hi"
        segments.b.field = ".model.id"
        segments.c = {command = "one\\ntwo", cache = 30}
        layouts.mine.rows = "a b c"
    """).layouts["mine"]
    own = [(each.kind.name, each.options[each.kind.name]) for each in layout.segments[1:]]
    assert own == [("text", "hi"), ("field", "model.id"), ("command", "one\ntwo")]


def test_a_theme_starts_from_the_bundled_one_of_its_name_or_the_default():
    themes = inventory('themes.mine.dir = "blue"\nthemes.nord.dir = "blue"').themes
    assert themes["mine"].colors["dir"].name == themes["nord"].colors["dir"].name == "blue"
    assert themes["mine"].colors["branch"] == THEMES["default"]["branch"]
    assert themes["nord"].colors["branch"] == THEMES["nord"]["branch"]


def test_a_file_saved_on_windows_loads(tmp_path):
    (path := tmp_path / "i.toml").write_bytes('\ufeff[hosts.a]\r\nbadge = "É"\r\n'.encode())
    assert load(path).hosts[0].look.badge == "É"


def test_templates_and_key_files_are_found_beside_the_inventory(tmp_path):
    (path := tmp_path / "i.toml").write_text(
        'hosts.a.identity_file = "keys/a"\nhosts.b.identity_file = "~/b"'
    )
    assert load(path).hosts[0].templates is None
    (tmp_path / "templates").mkdir()
    a, b = load(path).hosts
    assert a.templates == tmp_path / "templates"
    assert (a.endpoint.identity_file, b.endpoint.identity_file) == (str(tmp_path / "keys/a"), "~/b")


def test_the_search_order(tmp_path, monkeypatch):
    def write(folder, name):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "inventory.toml").write_text(f"[hosts.{name}]")

    monkeypatch.chdir(tmp_path)
    assert "fleet add" in mistakes_of(load, None)[0]
    nothing = load_or_bundled(None)
    assert (nothing.hosts, list(nothing.layouts), list(nothing.themes)) == ((), list(PRESETS), list(THEMES))
    write(Path(os.environ["HOME"], ".config/fleet"), "home")
    assert load(None).hosts[0].name == "home"
    write(tmp_path / "xdg/fleet", "xdg")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))
    assert load(None).hosts[0].name == "xdg"
    write(tmp_path, "here")
    assert load(None).hosts[0].name == "here"
