"""The line, and `verify --live`, under the real Claude Code."""

import pytest

from fleet.host.checks.doctor import COMMON_SETTINGS
from tests.support.real_client import install, on_a_terminal_of_sshd, start
from tests.support.results import edit_settings, report, snapshot, write

RELEASES = ["2.1.153", "latest"]
INVENTORY = """
[hosts.web-01.projects."~/staging"]
badge = "STAGING"
layout = "review"

[layouts.review]
rows = ["host dir > end"]

[segments.end]
text = "right-edge"
"""


@pytest.fixture
def host(lab):
    (lab.directory / "tmp").mkdir()
    return lab.host("web-01", env={"TMPDIR": lab.directory / "tmp"})


@on_a_terminal_of_sshd
@pytest.mark.parametrize("release", RELEASES)
def test_the_client_shows_the_hosts_name_in_its_colour(lab, host, release):
    install(host, release)
    assert report(lab, "deploy").status == "changed"
    host.run("git init -q -b main api")

    with start(lab, host, "api", 120) as terminal:
        row = terminal.wait_for("web-01 ~/api main ")

        cells, text = terminal.screen.buffer[row], terminal.rows[row]
        assert cells[text.index("web-01 ~")].fg == "cyan"
        assert cells[text.index("main")].fg == "brown"  # pyte's name for yellow


@on_a_terminal_of_sshd
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("columns", [60, 120])
def test_a_project_has_its_own_layout_with_the_right_part_whole_at_the_edge(lab, host, release, columns):
    install(host, release)
    lab.inventory(INVENTORY)
    assert report(lab, "deploy").status == "changed"

    with start(lab, host, "staging", columns) as terminal:
        row = terminal.wait_for("right-edge")
        text = terminal.rows[row]

    assert text.split() == ["web-01", "STAGING", "~/staging", "right-edge"]
    assert len(text) == columns - 2


@on_a_terminal_of_sshd
def test_the_name_shows_when_a_wrapped_line_is_slower_than_its_timer(lab, host):
    install(host, "latest")
    line = '{"type": "command", "command": "sleep 20; echo mine", "refreshInterval": 2}'
    write(host.home / ".claude/settings.json", f'{{"statusLine": {line}}}')
    lab.inventory('[hosts.web-01]\nwrap = "existing"')
    assert report(lab, "deploy").status == "changed"

    with start(lab, host, "api", 120) as terminal:
        terminal.wait_for("web-01 ~/api")

    assert "so the layout showed in its place" in report(lab, "verify").said("wrap")


def test_after_an_upgrade_verify_live_sees_the_line_and_the_payload_of_the_new_release(lab, host):
    lab.inventory('[hosts.web-01]\nlayout = "dashboard"')
    install(host, "2.1.153")
    assert report(lab, "deploy").clients == {"claude": "2.1.153"}
    assert "2.1.153 drew the line: web-01" in report(lab, "verify", "--live").said("live")
    install(host, "latest")
    before = snapshot(host.home, times=True)

    result = report(lab, "verify", "--live")

    new = result.clients["claude"]
    assert (result.status, result.checks("warning")) == ("ok", set())
    assert f"went from 2.1.153 to {new}" in result.said("client")
    assert "--live" not in result.said("client")
    assert f"{new} drew the line: web-01" in result.said("live")
    assert snapshot(host.home, times=True) == before
    assert report(lab, "verify").said("client") == ""
    assert list((lab.directory / "tmp").iterdir()) == []


@on_a_terminal_of_sshd
@pytest.mark.parametrize("path", COMMON_SETTINGS)
def test_a_wrong_type_that_verify_reports_does_make_the_client_skip_the_settings(lab, host, path):
    install(host, "latest")
    report(lab, "deploy")
    key, _, inner = path.partition(".")
    edit_settings(host.home, **{key: {inner: True} if inner else True})

    assert f"{path} in ~/.claude/settings.json must be" in report(lab, "verify").said("settings")

    with start(lab, host, "api", 120) as terminal:
        terminal.wait_for("Files with errors are skipped entirely")
