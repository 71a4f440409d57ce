"""The designer's server, without a browser."""

import http.client
import os
import socket
import time
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from fleet.catalogue import CUSTOM_KINDS, SEGMENTS
from fleet.catalogue.colors import luminance, parse_color
from fleet.designer.app import create_app
from fleet.designer.drafts import Drafts
from fleet.designer.guard import MOST_REQUEST_BYTES
from fleet.designer.server import listening
from fleet.inventory.load import parse
from fleet.preview.scenarios import SCENARIOS
from fleet.preview.scenes import payload_scenes
from fleet.preview.stage import open_stage
from fleet.report.shades import DARK, LIGHT, runs
from tests.designer.driving import INVENTORY, serving
from tests.support.command import run_fleet
from tests.support.results import write

# Two accounts on one machine. The cksum colour of its label is red.
ACCOUNTS = """\
[groups.machine]
address = "web.example.com"
label = "web-02"
[hosts.ci]
groups = ["machine"]
# pin
[hosts.ops]
groups = ["machine"]
"""


@pytest.fixture(scope="module")
def stage():
    with open_stage() as stage:
        yield stage


@pytest.fixture
def client(inventory, stage):
    return create_app(Drafts(inventory), stage, "secret").test_client()


@pytest.fixture
def ask(client):
    """Edits are given by dotted key."""

    def post(route, edits=None, **question):
        version = client.get("/secret/api/file").json["version"]
        changes = [{"keys": key.split("."), "value": value} for key, value in (edits or {}).items()]
        return client.post(f"/secret/api/{route}", json={"version": version, "edits": changes, **question})

    return post


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/secret/api/file", {}, 200),
        ("/secret/api/file", {"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),  # ssh -L
        ("/", {}, 403),
        ("/api/file", {}, 403),
        ("/secre/api/file", {}, 403),
        ("/sécret/main.js", {}, 403),
        ("/secret/api/file", {"Host": "localhost.example.com"}, 403),
        ("/secret/api/file", {"Origin": "http://localhost:1"}, 403),
        ("/secret/api/file", {"Origin": "null"}, 403),
        ("/secret/../app.py", {}, 404),
    ],
)
def test_it_answers_only_its_own_page(client, path, headers, status):
    response = client.get(path, headers=headers)
    assert response.status_code == status
    assert ("web-01" in response.text) == (status == 200)
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("route", "question", "status", "said"),
    [
        ("view", {"width": 201}, 422, "width"),
        ("view", {"scenario": "calm"}, 422, "working|new"),
        ("view", {"payload": "x" * MOST_REQUEST_BYTES}, 413, "limit of 2 MB"),
        ("lines", {"titles": list(map(str, range(61)))}, 422, "at most 60"),
        ("import", {"text": '{"lines": 7'}, 422, "The pasted text"),
        ("save", {"version": "another"}, 409, "has changed on disk"),
        ("save", {"edits": {"defaults.theme": "nrod"}}, 422, "unknown theme"),
        ("save", {"edits": {"defaults.color.deeper": 1}}, 422, "is not a table"),
        ("save", {"edits": {"defaults.badge": [None]}}, 422, "cannot set"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(ask, inventory, route, question, status, said):
    response = ask(route, **question)
    assert (response.status_code, said in response.text) == (status, True), response.text
    assert inventory.read_text() == INVENTORY


def test_every_option_of_every_segment_has_a_field(client):
    kinds = {kind["name"]: kind["fields"] for kind in client.get("/secret/api/catalogue").json["kinds"]}
    for name, kind in {**SEGMENTS, **CUSTOM_KINDS}.items():
        assert set(kind.options) <= {field["key"] for field in kinds[name]}
    controls = {field["key"]: (field["control"], field["rare"]) for field in kinds["context"]}
    assert [controls[key] for key in ("bar", "show", "color", "prefix", "warn")] == [
        *((control, False) for control in ("switch", "choice", "color", "text")),
        ("number", True),
    ]


def test_the_sample_session_gives_every_segment_something_to_show(ask):
    names = [name for name in SEGMENTS if name not in ("host", "tmux")]
    rows = [" ".join(names[start : start + 8]) for start in range(0, len(names), 8)]
    drawing = ask("view", {"layouts.standard.rows": rows}, width=200).json["drawing"]
    assert [spot["segment"] for spot in drawing["spots"]] == names


@pytest.mark.parametrize("style", ["plain", "block", "powerline"])
@pytest.mark.parametrize(("width", "directory"), [(100, "/srv/services/日本語"), (52, "…/日本語")])
def test_a_spot_covers_exactly_its_segment(ask, style, width, directory):
    edits = {"layouts.standard.rows": ["context > dir"], "defaults.style": style, "defaults.padding": 1}
    payload = '{"cwd": "/srv/services/日本語", "context_window": {"used_percentage": 5}}'
    edits["groups.prod.badge"] = "P" * (18 if style == "plain" else 12)
    drawing = ask("view", edits, width=width, payload=payload).json["drawing"]
    cells = "   " + drawing["rows"][0].replace("日本語", "WWWWWW")
    covered = [cells[spot["column"] :][: spot["cells"]] for spot in drawing["spots"]]
    assert covered == ["ctx 5%", directory.replace("日本語", "WWWWWW")]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_scenario_is_drawn_for_both_agents(ask, scenario):
    titles = ["web-01", "gone", "web-02"]
    lines = ask("lines", {"hosts.web-02.agents": ["verboo"]}, titles=titles, scenario=scenario).json
    assert [line["rows"][0][:22] for line in lines.values()] == [
        "web-01 PROD ~/api main",
        "web-02 PROD ~/api main",
    ]


@pytest.mark.parametrize("session", [{}, {"scenario": "empty"}, {"payload": '{"session_id": "1"}'}])
@pytest.mark.parametrize("way", ["command", "file"])
def test_a_wrapped_line_is_neither_run_nor_sent(ask, tmp_path, way, session):
    script = write(tmp_path / "mine.sh", f"#!/bin/sh\ntouch {tmp_path}/ran # private\necho hello", 0o755)
    edits = {"defaults.wrap": {way: str(script)}}
    answers = [
        ask("view", edits, **session),
        ask("lines", edits, titles=["web-01"], **session),
        ask("export", edits),
    ]
    assert [(each.status_code, "private" in each.text) for each in answers] == [(200, False)] * 3
    assert answers[0].json["drawing"]["wrapped"]["rows"][0].startswith("web-01 PROD")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("scenario", ["working", "limits"])
def test_powerline_can_be_read_in_every_theme_on_a_light_and_a_dark_terminal(stage, scenario):
    names = [name for name in SEGMENTS if name != "host"]
    rows = [" ".join(names[start : start + 8]) for start in range(0, len(names), 8)]
    text = f'layouts.standard.rows = {rows}\ndefaults.style = "powerline"\n'
    text += "".join(f'hosts.{theme}.theme = "{theme}"\n' for theme in parse("", Path("x.toml")).themes)
    scenes = payload_scenes(parse(text, Path("x.toml")).hosts)
    for scene, preview in zip(scenes, stage.run(scenes, [200], SCENARIOS[scenario]), strict=True):
        theme = scene.host.name
        least, text = min(
            (contrast(run, terminal), run.text)
            for line in preview.lines
            for terminal in (DARK, LIGHT)
            for run in runs(line, terminal)
            if any(map(str.isalnum, run.text)) and run.text.strip() != theme
        )
        # The others keep the shades of the schemes that they are named after.
        assert least >= (4.5 if theme in ("default", "mono") else 3), (theme, text)


def contrast(run, terminal):
    """As WCAG measures it. Dim text is drawn at 60%."""
    ink, paper = (bytes.fromhex(shade[1:]) for shade in (run.ink, run.paper or terminal.background))
    if run.dim:
        ink = bytes(round(0.6 * one + 0.4 * other) for one, other in zip(ink, paper, strict=True))
    darker, lighter = sorted(luminance(parse_color(f"#{each.hex()}")) for each in (ink, paper))
    return (lighter + 0.05) / (darker + 0.05)


def test_a_mistaken_edit_is_reported_and_the_others_are_drawn(ask):
    edits = {"defaults.badge_color": "nope", "groups.prod.badge": "EU", "segments.mine.field": "a b"}
    edits |= {"layouts.own.rows": ["mine"], "defaults.layout": "own"}
    view = ask("view", edits).json
    assert sorted(each["keys"][-1] for each in view["mistakes"]) == ["badge_color", "field"]
    assert view["drawing"]["rows"] == ["web-01 EU <mine>"]


def test_a_project_inherits_from_projects_above_it_and_then_from_its_host(ask):
    edits = {"groups.prod.projects./srv/api/": {"theme": "nord"}, "hosts.web-02.projects./srv/api": {}}
    view = ask("view", edits, scope=["hosts", "web-02", "projects", "/srv/api"]).json
    assert view["settings"]["theme"]["origin"] == ["groups", "prod", "projects", "/srv/api/"]
    assert view["settings"]["badge"]["origin"] == ["groups", "prod"]
    assert view["members"] == {"count": 1, "names": ["web-02 in /srv/api"]}


def test_the_defaults_are_shown_on_a_host_that_follows_their_theme_and_style(ask, inventory):
    inventory.write_text('[hosts.a]\nstyle = "block"\n[hosts.b]\nbadge = "B"\nframe = true\n')
    assert ask("view").json["subject"]["title"] == "b"


def test_a_group_whose_hosts_all_override_it_is_shown_on_an_example(ask):
    edits = {"groups.dev.layout": "minimal", "hosts.dev-01.groups": "dev"}
    view = ask("view", edits, scope=["groups", "dev"]).json
    assert view["drawing"]["rows"] == ["example api"]
    assert view["settings"]["layout"]["exempt"]["names"] == ["dev-01"]


@pytest.mark.parametrize(
    ("hosts", "changed", "said"),
    [
        (
            "[hosts.web-01]\ncolor = 'cksum'\n[hosts.b]\ncolor = 38",
            ["hosts.web-01.color"],
            "No two hosts look alike",
        ),
        ("[defaults]\ncolor = 196\n[hosts.a]\n[hosts.b]", [], "a, b still look alike"),
        (
            f"defaults.color = 'cksum'\n{ACCOUNTS}[hosts.b]\ncolor = 'red'",
            ["hosts.ops.color"],
            "No two hosts look alike",
        ),
        (
            f"{ACCOUNTS}[hosts.b]\ncolor = 'red'".replace("# pin", "color = 'red'"),
            [],
            "web-02, b still look alike",
        ),
        (
            'defaults.color = "cksum"\n[hosts."ci-[001:200]"]',
            ["defaults.color"],
            "hosts still look like another",
        ),
    ],
)
def test_pins_change_only_what_can_be_mistaken(ask, inventory, hosts, changed, said):
    inventory.write_text(hosts)
    pins = ask("pins").json
    assert [".".join(edit["keys"]) for edit in pins["edits"]] == changed
    assert said in pins["summary"]


def test_accounts_on_one_machine_do_not_clash_and_name_the_one_that_pins(ask, inventory):
    inventory.write_text(ACCOUNTS)
    assert [entry["clash"] for entry in ask("view").json["wall"]] == ["", ""]
    views = [ask("view", {"hosts.ci.color": 208}, scope=["hosts", name]).json for name in ("ci", "ops")]
    assert [view["subject"]["colorFrom"] for view in views] == [None, "ci"]


def test_an_edit_or_a_pin_of_a_table_with_a_list_of_accounts_reaches_them_all(ask, inventory):
    inventory.write_text('defaults.color = "cksum"\n[hosts.db]\n[hosts.staging]\nrun_as = ["ann", "bob"]')
    edits = {"hosts.staging.badge": "EU"}

    assert [each["scope"] for each in ask("view").json["wall"][1:]] == [["hosts", "staging"]] * 2
    assert "staging EU" in ask("view", edits, scope=["hosts", "staging"]).json["drawing"]["rows"][0]
    lines = ask("lines", edits, titles=["staging/ann", "staging/bob"]).json.values()
    assert ["staging EU" in each["rows"][0] for each in lines] == [True, True]
    assert [each["keys"] for each in ask("pins").json["edits"]] == [["hosts", "staging", "color"]]


@pytest.mark.parametrize(
    ("text", "key", "value", "words"),
    [
        (ACCOUNTS + "color = 208", "color", "blue", "two colours"),
        ('[defaults]\nshared_home = "nfs"\n[hosts.ops]\n[hosts.ci]', "wrap", "existing", "differ in wrap"),
    ],
)
def test_a_conflict_with_another_table_is_placed_at_the_edit_that_causes_it(
    ask, inventory, text, key, value, words
):
    inventory.write_text(text)
    view = ask("view", {"defaults.badge": "EU", f"hosts.ci.{key}": value}).json
    assert [(each["keys"], words in each["message"]) for each in view["mistakes"]] == [
        (["hosts", "ci", key], True)
    ]
    assert " EU " in view["drawing"]["rows"][0]


def test_a_list_of_accounts_is_one_table_and_keeps_its_keys(ask, inventory):
    inventory.write_text(text := '[hosts.db]\nrun_as = ["ann", "bob"]\naccept = ["client"]\n')
    view = ask("view", scope=["hosts", "db"], host="db/bob").json
    assert view["subject"]["host"] == "db/bob"
    assert [each["scope"] for each in ask("view").json["wall"]] == [["hosts", "db"]] * 2
    assert "a host and a group" in ask("check", {"groups.db": {}}).text
    assert ask("diff", {"hosts.db.badge": "DB"}).json["changed"] == ["db/ann", "db/bob"]
    ask("save", {"hosts.db.badge": "DB"})
    assert inventory.read_text() == f'{text}badge = "DB"\n'


def test_a_wrapped_line_takes_one_row_of_the_wall(ask):
    edits = {"defaults.layout": "dashboard", "hosts.web-01.wrap": "existing"}
    entries = ask("view", edits).json["wall"][:2]
    assert [(each["rows"], each["shows"]) for each in entries] == [(1, "wrapped"), (3, "dashboard layout")]


def test_an_imported_command_is_named_and_not_switched_on(ask):
    settings = '{"lines": [[{"type": "model"}, {"type": "custom-command", "commandPath": "uptime -p"}]]}'
    result = ask("import", text=settings).json
    assert result["layout"] == "ccstatusline"
    assert "uptime" not in str(result["edits"])
    assert "uptime -p" in result["notes"][-1]


def test_the_copied_toml_gives_the_same_look_by_itself(ask, inventory):
    edits = {"defaults.theme": "nord", "segments.model.prefix": "m ", "segments.cost.prefix": "unused"}
    text = ask("export", edits, scope=["hosts", "dev-01"]).json["toml"]
    assert tomllib.loads(text)["segments"] == {"model": {"prefix": "m "}}
    look = parse(text, Path("copy.toml")).hosts[0].look
    assert (look.layout.name, look.theme.name) == ("review", "nord")
    prompt = ask("export", scope=["hosts", "dev-01"]).json["prompt"]
    assert prompt == run_fleet("prompt", "dev-01", "-i", inventory).out


def test_the_command_opens_a_browser_listens_on_loopback_and_cleans_up(inventory, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    browser = write(
        tmp_path / "browser",
        f'#!/bin/sh\nprintf %s "$1" >{tmp_path}/x; mv {tmp_path}/x {tmp_path}/opened',
        0o755,
    )
    variables = os.environ | {"BROWSER": str(browser), "TMPDIR": str(scratch)}
    with serving(tmp_path, "--port", 0, env=variables) as server:
        address = urlsplit(server.address)
        connection = http.client.HTTPConnection(address.netloc)
        connection.request("GET", address.path)
        assert b"<title>fleet design" in connection.getresponse().read()
        connection.close()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", address.port))
        taken = run_fleet("design", "--no-open", "--port", address.port, cwd=tmp_path)
        while not (tmp_path / "opened").exists():
            time.sleep(0.05)

    assert (tmp_path / "opened").read_text() == server.address
    assert (taken.code, "Address already in use" in taken.err) == (2, True)
    assert (server.returncode, list(scratch.iterdir())) == (0, [])


def test_a_mistaken_inventory_is_reported_before_it_listens(inventory):
    inventory.write_text('[hosts.a]\nlayout = "nope"')
    run = run_fleet("design", "--no-open", "-i", inventory)
    assert (run.code, run.out) == (2, "")
    assert 'unknown layout "nope"' in run.err


@pytest.mark.parametrize("command", ["--help", "hosts", "preview web-01"])
def test_no_other_command_imports_flask(inventory, command):
    imports = run_fleet(*command.split(), cwd=inventory.parent, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert ("click" in imports, "flask" in imports) == (True, False)


def test_a_connection_that_ctrl_c_closes_as_it_is_accepted_prints_nothing(tmp_path, capsys):
    (path := tmp_path / "inventory.toml").write_text(INVENTORY)
    with listening(path, 0) as designer, socket.create_connection(designer.server.server_address):
        connection, address = designer.server.get_request()
        connection.close()  # as the accepting loop does when it is interrupted
        designer.server.process_request_thread(connection, address)

    assert capsys.readouterr().err == ""
