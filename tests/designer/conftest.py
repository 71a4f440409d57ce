from contextlib import ExitStack

import pytest

from tests.designer.driving import DESKTOP, INVENTORY, Designer, chromium, serving


@pytest.fixture
def inventory(tmp_path):
    (path := tmp_path / "inventory.toml").write_text(INVENTORY)
    return path


# Playwright runs an event loop while it lives, so it must not outlast these tests.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_designer(browser, tmp_path):
    """Every page must end without a script error, a blocked resource or a request to anywhere else."""
    faults = []
    with ExitStack() as running:

        def open_page(*arguments, server=None, context=None, device=DESKTOP, **options):
            server = server or running.enter_context(serving(tmp_path, "--no-open", *arguments))
            page = (context or running.enter_context(browser.new_context(**device, **options))).new_page()
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
            page.on("request", lambda asked: asked.url.startswith(server.address) or faults.append(asked.url))
            designer = Designer(page, server.address)
            designer.server = server
            return designer

        yield open_page
    assert faults == []


@pytest.fixture
def designer(inventory, open_designer):
    return open_designer()
