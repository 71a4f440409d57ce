"""From an installed wheel: design a line, deploy it, and find it on the real client's screen."""

import sys

import pytest
from playwright.sync_api import expect

from tests.designer.driving import INVENTORY, serving
from tests.support import real_client
from tests.support.command import run_fleet
from tests.support.installing import install, run
from tests.support.needs import REPOSITORY

COLUMNS = 90


@pytest.fixture
def installed(tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--wheel", "--outdir", tmp_path, REPOSITORY)
    return install(next(tmp_path.glob("*.whl")), tmp_path / "venv") / "fleet"


@real_client.on_a_terminal_of_sshd
def test_the_client_draws_what_the_page_showed(installed, lab, open_designer):
    hosts = [lab.host("web-01"), lab.host("web-02")]
    inventory = lab.inventory(INVENTORY)

    with serving(lab.directory, program=installed) as server:
        designer = open_designer(server=server)
        designer.design_for("prod")
        designer.page.get_by_label("Scenario").select_option(label="A new session")
        designer.page.get_by_label("Width in columns").fill(str(COLUMNS))
        designer.drag(designer.chip("model"), designer.page.locator("#look"))
        designer.drag(designer.chip("branch"), designer.side(2, "left"))
        designer.drag(designer.offer("cost"), designer.side(2, "right"))
        designer.drag(designer.offer("project"), designer.side(3, "left"))
        designer.drag(designer.offer("thinking"), designer.side(3, "right"))
        designer.button("powerline").click()
        shown = [designer.shown()]
        designer.page.locator("#wall").get_by_role("button", name="web-02").click()
        expect(designer.page.locator("#preview")).to_contain_text("web-02 · Claude Code")
        shown.append(designer.shown())
        designer.save()

    assert [len(rows) for rows in shown] == [3, 3]
    assert set(INVENTORY.splitlines()) < set(inventory.read_text().splitlines())
    assert run_fleet(*lab.arguments("deploy", "prod"), program=installed).code == 0
    for host, rows in zip(hosts, shown, strict=True):
        real_client.install(host, "latest")
        host.run("git init -q -b main api")
        with real_client.start(lab, host, "api", COLUMNS) as terminal:
            first = terminal.wait_for(" thinking") - 2
            assert terminal.rows[first : first + 3] == [f"  {row}".rstrip() for row in rows]
