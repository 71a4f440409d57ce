"""The real `fleet design`, and its page in the system's Chromium."""

import re
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.support.command import FLEET
from tests.support.needs import need_program

DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 375, "height": 800}, "has_touch": True, "is_mobile": True}

INVENTORY = """\
# Our servers.
[defaults]
color = "distinct"  # one each

# Production is loud.
[groups.prod]
badge = "PROD"

[hosts.web-01]
groups = ["prod"]  # the old one

[hosts.web-02]
groups = ["prod"]

[hosts.dev-01]
layout = "review"

[hosts.dev-02]
layout = "review"

[layouts.review]
rows = ["host dir > model"]  # short
"""

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    # The whole browser builds a window for each context, which doubles the cost of opening a page.
    program = need_program("chromium-headless-shell")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@contextmanager
def serving(folder, *arguments, program=FLEET, env=None):
    """The process, with its `address`."""
    command = [program, "design", *map(str, arguments or ["--no-open"])]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=env, **pipes) as process:
        try:
            process.address = process.stdout.readline().strip()
            assert process.address, process.stderr.read()
            yield process
        finally:
            process.send_signal(signal.SIGINT)
        errors = process.stderr.read()
    assert "Traceback" not in errors, errors


class Designer:
    """The page, as a user handles it."""

    def __init__(self, page, address):
        self.page = page
        self.line = page.locator("#preview .line")
        self.dialog = page.locator("dialog[open]")
        self.port = urlsplit(address).port
        page.goto(address)
        self.settle()

    def settle(self):
        expect(self.page.locator("main")).to_have_attribute("aria-busy", "false")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def chip(self, name):
        return self.page.locator("#board").get_by_role("button", name=f"{name}, row").first

    def offer(self, name):
        return self.page.locator(f'[data-id="offer-{name}"]')

    def side(self, row, side):
        return self.page.locator(f'.side.{side}[data-row="{row - 1}"]')

    def field(self, key):
        return self.page.locator(f'.field[data-key="{key}"]:visible')

    def textbox(self, key):
        return self.field(key).get_by_role("textbox")

    def rename(self, what, name):
        self.button(f"Rename the {what}").click()
        self.dialog.get_by_role("textbox").fill(name)
        self.button("Rename").click()
        expect(self.dialog).to_have_count(0)
        self.settle()

    def shown(self):
        """The preview's rows."""
        self.settle()
        return self.line.get_attribute("aria-label").split("\n")

    def words(self):
        return [" ".join(row.split()) for row in self.shown()]

    def design_for(self, name):
        self.page.get_by_role("button", name="Design for:").click()
        self.dialog.get_by_role("searchbox").fill(name)
        self.page.keyboard.press("Enter")
        self.settle()

    def drag(self, source, target, across=0.5):
        """With the mouse, to a point this far across the target."""
        source.hover()
        self.page.mouse.down()
        self.page.mouse.move(*_point(target, across), steps=4)
        self.page.mouse.up()
        self.settle()

    def drag_by_touch(self, source, target, hold=True):
        screen = self.page.context.new_cdp_session(self.page)
        (x, y), (to_x, to_y) = _point(source), _point(target)
        path = [{"x": x + (to_x - x) * step / 5, "y": y + (to_y - y) * step / 5} for step in range(6)]
        for number, point in enumerate(path):
            touch = {"type": "touchMove" if number else "touchStart", "touchPoints": [point]}
            screen.send("Input.dispatchTouchEvent", touch)
            if hold and not number:
                expect(source).to_have_class(re.compile("held"))
        self.page.wait_for_timeout(300)  # lifted in motion it is a fling, which the next tap only stops
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()

    def keep(self, *choices):
        """Answers the question about conflicts."""
        for number, choice in enumerate(choices):
            self.dialog.get_by_role("group").nth(number).get_by_role("radio", name=choice).check()
        self.button("Keep these").click()

    def save(self):
        self.page.locator("#save").click()
        self.dialog.locator(".primary").click()
        expect(self.dialog.get_by_role("heading")).to_have_text("Saved")


def _point(element, across=0.5):
    box = element.bounding_box()
    return box["x"] + box["width"] * across, box["y"] + box["height"] / 2
