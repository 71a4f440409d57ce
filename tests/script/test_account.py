"""The segment `account`, and the private file that it reads."""

import json
import subprocess

import pytest

from tests.script.harness import plain
from tests.support.command import run_fleet
from tests.support.needs import TOOLS, need
from tests.support.real_client import KEY
from tests.support.results import report, write


def signed_in(address):
    account = {"emailAddress": address, "organizationName": "s3cret", "displayName": "s3cret"}
    return json.dumps({"primaryApiKey": KEY, "oauthAccount": account, "history": "s3cret \ud83d"}, indent=2)


@pytest.mark.parametrize(
    ("files", "variables", "settings", "shown"),
    [
        ([".claude.json", "work/.claude.json"], {}, {}, "user0"),
        ([".claude.json", "work/.claude.json"], {"CLAUDE_CONFIG_DIR": "~/work"}, {}, "user1"),
        ([".claude.json", ".claude/.config.json"], {"CLAUDE_CODE_USE_BEDROCK": "0"}, {}, "user1"),
        ([".claude.json"], {"ANTHROPIC_API_KEY": KEY}, {}, ""),
        ([".claude.json"], {"ANTHROPIC_AUTH_TOKEN": "dummy"}, {}, ""),
        ([".claude.json"], {}, {"apiKeyHelper": f"echo {KEY}"}, ""),
    ],
)
def test_it_names_the_account_that_the_real_client_names(make, files, variables, settings, shown):
    client = TOOLS / "claude-latest/node_modules/.bin/claude"
    need(client.exists(), "Claude Code from npm")
    script = make(rows=["account"]).stretch_time_limits()
    for number, name in enumerate(files):
        write(script.home / name, signed_in(f"user{number}@example.com"))
    write(script.home / ".claude/settings.json", json.dumps(settings))
    variables = {name: value.replace("~", str(script.home)) for name, value in variables.items()}
    offline = {
        "TMPDIR": str(script.home),
        "ANTHROPIC_BASE_URL": "http://127.0.0.1:1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }

    assert script(**variables) == f"web-01 {shown}".strip()
    status = subprocess.check_output(
        [client, "auth", "status"], env=script.environment | variables | offline, cwd=script.home, input=b""
    )
    assert json.loads(status).get("email", "").removesuffix("@example.com") == shown


@pytest.mark.parametrize("switch", ["CLAUDE_CODE_SUBPROCESS_ENV_SCRUB", "CLAUDE_CODE_USE_VERTEX"])
def test_it_is_hidden_where_the_saved_login_may_not_be_the_one_in_use(make, switch):
    script = make(rows=["account"]).stretch_time_limits()
    write(script.home / ".claude.json", signed_in("ana@example.com"))
    assert script(**{switch: 1}) == "web-01"


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (signed_in("ana.work@s3cret.example"), " ana.work"),
        (signed_in("a\x1b[2J$(id)@s3cret"), " a[2J$(id)"),
        (signed_in("s3cret"), ""),
        (signed_in({"s3cret@": "s3cret@"}), ""),
        (signed_in("ana@s3cret")[:-9], ""),
        ('{"oauthAccount": "s3cret@s3cret"}', ""),
        ("s3cret@s3cret", ""),
        ("{}", ""),
    ],
    ids=range(8),
)
def test_nothing_else_of_the_file_reaches_the_line_or_the_cache(make_on_each_jq, content, shown):
    script = make_on_each_jq(rows=["account"]).stretch_time_limits()
    write(script.home / ".claude.json", content)
    assert script() == f"web-01{shown}"
    (entry,) = (script.state / "cache").iterdir()
    assert "s3cret" not in entry.read_text()
    assert KEY not in entry.read_text()


def test_another_config_directory_never_shows_the_homes_account(make):
    script = make("[segments.account]\ncache = 3600", rows=["account"]).stretch_time_limits()
    write(script.home / ".claude.json", signed_in("ana@example.com"))
    assert script() == "web-01 ana"
    assert script(script.payload(session_id="other"), CLAUDE_CONFIG_DIR=script.home / "work") == "web-01"
    assert script(FLEET_LIVE=script.home) == "web-01 <account>"


def test_reports_show_a_placeholder(lab):
    write(lab.host("web-01").home / ".claude.json", signed_in("s3cret@s3cret.example"))
    inventory = lab.inventory('[hosts.web-01]\nlayout = "a"\n[layouts.a]\nrows = "account"')
    for command in ("deploy", "verify"):
        result = report(lab, command)
        assert plain(result.lines["claude"]) == "web-01 <account>"
        assert "s3cret" not in result.text
    assert "web-01 <account>" in run_fleet("preview", "-i", inventory).out
