import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleet.catalogue import CUSTOM_KINDS
from fleet.errors import InputError
from fleet.inventory.load import load
from fleet.inventory.reading.tables import SECTIONS, HostTable
from fleet.inventory.wording import quoted
from fleet.local_files import MOST_BYTES
from tests.inventory.reading import inventory, mistakes, mistakes_of

# An inventory with one mistake, how its report starts, and what else it says.
CASES = [
    ("hosts.a.colour = 1", '[hosts.a]: unknown key "colour"', 'did you mean "color"?'),
    ('hosts.a.HostName = "b"', "[hosts.a]: unknown key", 'did you mean "address"?'),
    ('hosts.a.password = "b"', "[hosts.a]: unknown key", "--ask-pass"),
    ('defaults.groups = ["g"]', "[defaults]: unknown key", "each host lists its own groups"),
    ("[host.a]", 'unknown section "host"', 'did you mean "hosts"?'),
    ("[web-01]", "unknown section", "[hosts.web-01]"),
    ('user = "a"', '"user" is outside any table', "[defaults]"),
    ('[[hosts]]\nname = "a"', "hosts: must be a table, not a list", "[hosts.NAME]"),
    ('hosts.a = "192.0.2.1"', "[hosts] a: must be a table", "[hosts.a]"),
    ("[hosts.web.example.com]", "[hosts.web.example.com]: TOML splits", '[hosts."web.example.com"]'),
    ("[hosts.192.0.2.1]\nport = 1", "[hosts.192.0.2.1]: TOML splits", '[hosts."192.0.2.1"]'),
    ('[hosts.a.lan.projects."/x"]', "[hosts.a.lan]: TOML splits", '[hosts."a.lan"]'),
    ("[groups.eu.west]", "[groups.eu.west]: TOML splits", '[groups."eu.west"]'),
    ('[hosts.a.project."/x"]', "[hosts.a]: unknown key", 'did you mean "projects"?'),
    ('groups.prod = {}\nhosts.a.groups = ["prd"]', "[hosts.a] groups: unknown group", '"prod"?'),
    ('hosts.a.groups = ["prod"]', "[hosts.a] groups: unknown group", "[groups.prod]"),
    ('hosts.a.groups = "a, b"', "[hosts.a] groups:", "write a list"),
    ("hosts.a.port = 65536", "[hosts.a] port:", "from 1 to 65535"),
    ("hosts.a.port = true", "[hosts.a] port:", "not true"),
    ("hosts.a.port = 0x" + "f" * 5000, "[hosts.a] port:", "a huge number"),
    ("hosts.a.refresh_interval = 0.5", "[hosts.a] refresh_interval:", "whole number"),
    ('hosts.a.install_jq = "maybe"', "[hosts.a] install_jq:", "true or false"),
    ('hosts.a.color = "gren"', "[hosts.a] color: unknown colour", '"green"?'),
    ('hosts.a.color = "dim"', "[hosts.a] color: unknown colour", "#rrggbb"),
    ("hosts.a.color = 256", "[hosts.a] color: unknown colour", "0 to 255"),
    ('hosts.a.layout = "dashbord"', "[hosts.a] layout: unknown layout", '"dashboard"?'),
    ('hosts.a.style = "x"', "[hosts.a] style: unknown style", "choose from plain, block, powerline"),
    ("hosts.a.agents = []", "[hosts.a] agents: is an empty list", "at least one"),
    ('hosts.a.address = "root@b"', "[hosts.a] address:", 'user = "root"'),
    ('hosts.a.address = "b:2222"', "[hosts.a] address:", "port = 2222"),
    ('hosts.a.label = " "', "[hosts.a] label: is empty", "remove the key"),
    ('hosts.a.badge = "\\u001b[2J"', "[hosts.a] badge:", "U+001B"),
    ('hosts.a.label = "a\\u202eb"', "[hosts.a] label:", "U+202E"),
    ('hosts.a.script = "../x.sh"', "[hosts.a] script:", "not a plain file name"),
    ('hosts.a.script = "Settings.JSON"', "[hosts.a] script:", "own settings"),
    ('hosts.a.config_dir = "~/x"', "[hosts.a] config_dir: must be a table", "config_dir.claude"),
    ('hosts.a.config_dir.claude = "$HOME/x"', "[hosts.a] config_dir.claude:", "/ or ~/"),
    ('hosts.a.config_dir.claude = "~root/x"', "[hosts.a] config_dir.claude:", "/ or ~/"),
    (
        'hosts.a = {agents = ["claude", "verboo"], config_dir = {claude = "/x", verboo = "/x/"}}',
        "[hosts.a] config_dir: claude and verboo would share",
        "of its own",
    ),
    ('hosts.a.projects = ["/x"]', "[hosts.a] projects: must be a table", '[hosts.a.projects."/srv/api"]'),
    ('[hosts.a.projects."/x/../y"]', '[hosts.a.projects."/x/../y"]:', "without it"),
    ('hosts.a.projects."/x".color = 1', '[hosts.a.projects."/x"]: unknown key', "up to [hosts.a]"),
    ('hosts.a.projects = {"/x" = {}, "/x/" = {}}', '[hosts.a.projects."/x/"]: is the same', "merge"),
    ('[hosts."a[3:1]"]', '[hosts."a[3:1]"]: the range [3:1] runs backwards', "[1:3]"),
    ('[hosts."a[1-3]"]', '[hosts."a[1-3]"]:', "[01:12]"),
    ('[hosts."a[1:3]"]\n[hosts.a2]', '[hosts.a2]: a2 is also defined by [hosts."a[1:3]"]', "split"),
    ('[hosts."a.x"]\n[hosts."a.y"]', '[hosts."a.y"]: a.x and a.y would both show as "a"', "label"),
    ('hosts."a[1:3]".label = "a"', '[hosts."a[1:3]"]: a1 and a2 would both', "label"),
    ("[layouts.a]", "[layouts.a]: has no rows", "rows = ["),
    ('layouts.a.rows = ["brnch"]', "[layouts.a] rows: unknown segment", '"branch"?'),
    ('layouts.a.rows = ["dir > model > clock"]', "[layouts.a] rows:", "more than one"),
    ('layouts.a.rows = ["dir host"]', "[layouts.a] rows: host always leads", "leave it out"),
    ("segments.contxt.bar = true", "[segments.contxt]: unknown segment", '"context"?'),
    ("segments.context.bar_width = 0", "[segments.context] bar_width:", "from 1 to"),
    ("segments.context.warning = 1", "[segments.context]: unknown key", '"warn"?'),
    ('segments.host.text = "a"', "[segments.host]: is built in", "another name"),
    ('segments.host.use = "clock"', "[segments.host]: is built in", "another name"),
    ('segments.a.use = "contxt"', "[segments.a]: unknown built-in segment", '"context"?'),
    ('segments.a.use = "host"', "[segments.a]: cannot use host"),
    ("segments.a.use = [1]", "[segments.a]: must be text"),
    ('segments.a = {use = "dir", text = "b"}', "[segments.a]: has both", "keep one"),
    ('segments.a = {use = "dir", bar = true}', '[segments.a]: unknown key "bar"'),
    ('segments.context.bar_chars = "#"', "[segments.context] bar_chars: must be 2 characters"),
    ("segments.spend.pace = true", '[segments.spend]: unknown key "pace"'),
    ("segments.disk.timeout_ms = 5001", "[segments.disk] timeout_ms:", "to 5000"),
    ('layouts.a.separator = "|"', "[layouts.a]: has no rows"),
    ('hosts.a.badge_color = "distinct"', "[hosts.a] badge_color: unknown colour", '"#rrggbb"'),
    ('segments.host.color = "red"', "[segments.host]: unknown key", "on the host"),
    ('segments.a = {text = "a", command = "b"}', "[segments.a]: has both", "keep one"),
    ('segments.a.comand = "b"\nlayouts.a.rows = "a"', "[segments.a]: unknown key", '"command"?'),
    ('segments.a.field = "a | env"', "[segments.a] field:", "dotted path"),
    ('segments."a;b".text = "a"', '[segments."a;b"]:', "not a plain name"),
    ('themes.a.host = "red"', "[themes.a] host: no theme changes", "on the host"),
    ('themes.a.dirr = "red"', "[themes.a] dirr: unknown segment", '"dir"?'),
    ("[hosts.a]\nuser = deploy", "not valid TOML", "line 2", "double quotes"),
    ("[hosts.a]\nuser = \u201cdeploy\u201d\n", "not valid TOML", "curly quotes"),
    ("[hosts.a]\ninstall_jq = False\n", "not valid TOML", "lower case"),
    ("[hosts.ci-[01:12]]\n", "not valid TOML", '[hosts."ci-[01:12]"]'),
    ("[hosts.a]\n[hosts.a]\n", "not valid TOML", "only once"),
    ("[hosts.a]\rport = 1\r", "not valid TOML", "line ends"),
    ("```toml\n[hosts.a]\n```\n", "not valid TOML", "Markdown"),
    ("a = " + "[" * 5000, "holds a value too long or too deeply nested", "remove"),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0][:50])
def test_a_mistake_is_named_with_its_place_and_its_cure(case):
    text, start, *parts = case
    (mistake,) = mistakes(text)
    assert mistake.startswith(start)
    assert [part for part in parts if part not in mistake] == []


@pytest.mark.parametrize("key", ["name", "address", "user", "run_as", "jump"])
@pytest.mark.parametrize(
    "value", ["-oProxyCommand=x", "a,-b", "a@-b;", *(f"a{each}b" for each in " \t\n;|&$`'\"\\(<*!#~")]
)
def test_what_reaches_a_proxy_command_is_one_plain_word(key, value):
    text = f"[hosts.{quoted(value)}]" if key == "name" else f"hosts.a.{key} = {quoted(value)}"
    (mistake,) = mistakes(text)
    assert mistake.startswith("[hosts." if key == "name" else f"[hosts.a] {key}:")


def test_all_mistakes_come_together_those_across_tables_included():
    found = mistakes("""
        layouts.mine.rows = ["nope"]
        defaults.port = 0
        hosts."a.x" = {groups = ["one", "two"], layout = "mine"}
        hosts."a.y".usr = "b"
    """)
    assert [each.partition(":")[0] for each in found] == [
        "[layouts.mine] rows",
        "[defaults] port",
        '[hosts."a.x"] groups',
        '[hosts."a.x"] groups',
        '[hosts."a.y"]',
        '[hosts."a.y"]',
    ]


def test_the_list_of_mistakes_ends_after_a_hundred():
    found = mistakes("".join(f"hosts.h{number}.port = 0\n" for number in range(500)))
    assert len(found) == 101
    assert found[-1].startswith("stopped after 100 mistakes")


def test_ten_thousand_hosts_load():
    assert len(inventory('[hosts."a[1:100]-[1:100]"]').hosts) == 10_000


@pytest.mark.parametrize("text", ['[hosts."a[1:10000]"]\n[hosts.b]', '[hosts."[1:999999999]-[1:999999999]"]'])
def test_more_hosts_are_refused_before_any_range_is_expanded(text):
    (mistake,) = mistakes(text)
    assert "limit of 10,000 hosts" in mistake


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"#" * (MOST_BYTES + 1), "limit of 8 MB"),
        ("[hosts.a]".encode("utf-16"), "save the file as UTF-8"),
        ('[hosts.a]\nbadge = "É"'.encode("cp1252"), "line 2 is not UTF-8"),
        (None, "No such file"),
    ],
    ids=["large", "utf-16", "cp1252", "absent"],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, words):
    if content:
        (tmp_path / "i.toml").write_bytes(content)
    (mistake,) = mistakes_of(load, tmp_path / "i.toml")
    assert words in mistake


WORDS = [*HostTable.model_fields, *CUSTOM_KINDS, "rows", "cache", "bar", "prefix", "claude", "host", "dir"]
WORDS += ["a", "a.b", "", " ", ">", "/x", "~", "[key]", "a[1:2]", "a[2:1]", "distinct", "standard", "default"]
STRINGS = st.one_of(st.sampled_from(WORDS), st.sampled_from(WORDS), st.text(max_size=6)).map(quoted)


def tables(inner, keys=STRINGS):
    return st.dictionaries(keys, inner, max_size=3).map(
        lambda table: "{" + ", ".join(f"{key} = {value}" for key, value in table.items()) + "}"
    )


VALUES = st.recursive(
    STRINGS
    | st.integers(-1, 300).map(str)
    | st.sampled_from(["true", "nan", "1.5", "2020-01-01", "10:00:00"]),
    lambda inner: tables(inner) | st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]"),
    max_leaves=5,
)
DOCUMENTS = st.dictionaries(st.sampled_from(SECTIONS), tables(tables(VALUES)) | VALUES, max_size=3).map(
    lambda document: "".join(f"{key} = {value}\n" for key, value in document.items())
)


@settings(max_examples=400)
@given(DOCUMENTS | st.text(max_size=30))
def test_any_document_gives_sound_hosts_or_mistakes_in_words(text):
    try:
        outcome = inventory(text)
    except InputError as error:
        outcome = error
    if isinstance(outcome, InputError):
        assert outcome.mistakes
        assert all(each.message and each.place.startswith("inventory.toml") for each in outcome.mistakes)
    else:
        assert len({host.label for host in outcome.hosts}) == len(outcome.hosts)
        assert all(layout.rows[0].left[0].name == "host" for layout in outcome.layouts.values())
