"""The preview, the look and the wall, in a real browser."""

import tomllib

import pytest
from playwright.sync_api import expect

from tests.designer.driving import DESKTOP, PHONE
from tests.support.command import run_fleet
from tests.support.needs import REPOSITORY, need

AXE = REPOSITORY / "node_modules/axe-core/axe.min.js"


def test_the_preview_follows_the_width_the_scenario_and_a_pasted_payload(designer):
    page = designer.page
    scenario = page.get_by_label("Scenario")
    designer.button("compact").click()

    scenario.select_option(label="Near the limits")
    assert designer.words() == ["web-01 PROD Opus api main ctx 94%"]
    page.get_by_label("Width in columns").fill("30")
    assert designer.words() == ["web-01 PROD api main"]
    expect(designer.chip("context")).to_have_accessible_name(
        "context, row 1, left side, place 4, not in this preview"
    )

    page.get_by_label("Width in columns").fill("200")
    scenario.select_option("paste")
    designer.dialog.get_by_role("textbox").fill("[1]")
    designer.button("Preview it").click()
    expect(designer.dialog).to_contain_text("is not a JSON object")
    designer.dialog.get_by_role("textbox").fill('{"cwd": "/x/y", "model": {"display_name": "<b>&"}}')
    designer.button("Preview it").click()
    expect(designer.line).to_have_accessible_name("web-01 PROD <b>& y")


def test_a_value_says_where_it_comes_from_and_whom_it_reaches(designer):
    expect(designer.field("badge")).to_contain_text("The default. Overridden for web-01 and web-02.")
    designer.design_for("web-02")
    expect(designer.field("badge")).to_contain_text("From [groups.prod].")

    designer.field("badge").get_by_role("button", name="[groups.prod]").click()

    expect(designer.page.locator("#look")).to_contain_text("Applies to 2 hosts: web-01 and web-02.")
    designer.button("Pick badge colour").click()
    designer.button("196").click()
    designer.button("powerline").click()
    expect(designer.line.locator("path")).to_have_count(5)  # the arrows, which need no font
    expect(designer.line.locator('rect[fill="#ff0000"]').first).to_be_attached()


def test_a_wrapped_line_shows_above_its_fallback_and_a_host_can_opt_out(designer, inventory):
    wrap = designer.field("wrap")
    wrap.get_by_role("combobox").select_option("command")
    expect(wrap.get_by_role("textbox")).to_be_in_viewport(ratio=1)
    expect(wrap).to_contain_text('for example "npx -y ccstatusline"')
    wrap.get_by_role("textbox").fill("npx -y ccstatusline")
    expect(designer.line).to_have_count(2)
    expect(designer.line.first).to_have_accessible_name("web-01 PROD <your line>")
    expect(designer.line.last).to_have_accessible_name("web-01 PROD ~/api main Opus")

    designer.design_for("web-02")
    wrap.get_by_role("combobox").select_option("layout")

    expect(designer.line).to_have_count(1)
    designer.save()
    saved = tomllib.loads(inventory.read_text())
    assert saved["defaults"]["wrap"] == {"command": "npx -y ccstatusline"}
    assert saved["hosts"]["web-02"]["wrap"] is False

    designer.button("Done").click()
    designer.design_for("defaults")
    wrap.get_by_role("combobox").select_option("existing")
    designer.save()
    assert tomllib.loads(inventory.read_text())["defaults"]["wrap"] == "existing"


def test_what_cannot_be_read_is_pointed_out(designer):
    page, caution = designer.page, designer.page.locator("#preview .caution")
    designer.button("Light").click()
    expect(designer.line.get_by_text("main")).to_have_attribute("fill", "#946f00")
    expect(caution).to_be_empty()
    designer.design_for("web-01")
    designer.textbox("color").fill("226")
    expect(caution).to_contain_text("Faint on a light terminal: “web-01”")

    designer.button("Dark").click()
    page.get_by_label("Width in columns").fill("40")
    designer.textbox("label").fill("w" * 31)
    designer.settle()
    expect(caution).to_be_empty()
    designer.textbox("label").fill("w" * 32)
    expect(caution).to_contain_text("At 40 columns the badge is cut off")
    expect(page.locator("#wall")).to_contain_text("badge cut off")
    designer.textbox("label").fill("w" * 37)
    expect(caution).to_contain_text("At 40 columns the name is cut off")

    page.get_by_role("button", name="Design for:").click()
    assert len({tag.bounding_box()["height"] for tag in designer.dialog.locator(".tag").all()}) == 1


def test_both_searches_find_a_host_by_its_label(inventory, open_designer):
    inventory.write_text('[hosts.a]\n[hosts.ip-10-0-0-7]\nlabel = "billing"\n')
    designer = open_designer()
    designer.page.get_by_label("Find hosts").fill("billing")
    expect(designer.page.locator(".tile button")).to_have_text(["ip-10-0-0-7"])
    designer.design_for("billing")
    assert designer.words() == ["billing ~/api main Opus"]


def test_one_click_pins_clashing_colours_apart(inventory, open_designer):
    hosts = "".join(f"[hosts.web-{number}]\n" for number in range(7))
    inventory.write_text(f'defaults.color = "cksum"\n{hosts}')  # which has six colours
    designer = open_designer()
    expect(designer.page.locator(".clash").first).to_contain_text("same colour as web-")

    designer.button("Pin colours apart").click()

    expect(designer.page.locator(".clash")).to_have_count(0)
    designer.save()
    assert run_fleet("hosts", "-i", inventory, "--json").json["clashes"] == []


def test_of_a_thousand_hosts_only_those_in_view_are_drawn(inventory, open_designer):
    inventory.write_text('[hosts."ci-[0001:1000]"]')
    page = open_designer().page
    lines = page.locator("#wall .line")
    expect(lines.first).to_have_accessible_name("ci-0001 ~/api main Opus")
    assert page.locator(".tile").count() < 20

    page.locator(".wall").evaluate("wall => wall.scrollTop = wall.scrollHeight")
    expect(lines.last).to_have_accessible_name("ci-1000 ~/api main Opus")

    page.get_by_label("Find hosts").fill("nobody")
    expect(page.get_by_text("No host matches.")).to_be_visible()
    page.get_by_label("Find hosts").fill("0777")
    expect(lines).to_have_count(1)
    page.locator("#wall").get_by_role("button", name="ci-0777").click()
    expect(page.locator("#preview .line")).to_have_accessible_name("ci-0777 ~/api main Opus")


def test_a_prompt_goes_in_and_the_result_comes_out(inventory, open_designer):
    designer = open_designer(permissions=["clipboard-read", "clipboard-write"])
    designer.button("Import").click()
    designer.dialog.get_by_role("textbox").fill("alias ll='ls -l'")
    designer.dialog.get_by_role("button", name="Import").click()
    expect(designer.dialog.get_by_role("alert")).to_contain_text("nor PROMPT; paste the prompt itself")
    designer.dialog.get_by_role("textbox").fill(r"\h [\W]")
    designer.dialog.get_by_role("button", name="Import").click()
    expect(designer.line).to_have_accessible_name("web-01 PROD [api]")

    designer.button("Copy").click()
    result = designer.dialog.get_by_role("textbox")
    expect(result).not_to_have_value("")
    designer.dialog.get_by_role("button", name="Copy").click()
    expect(designer.button("Copied")).to_be_visible()
    assert "[layouts.ps1]" in designer.page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize(("device", "scheme"), [(DESKTOP, "dark"), (DESKTOP, "light"), (PHONE, "light")])
def test_axe_finds_nothing_serious(inventory, open_designer, device, scheme):
    need(AXE.exists(), "axe-core from npm")
    designer = open_designer(device=device, color_scheme=scheme)
    page = designer.page
    page.evaluate(AXE.read_text())

    def check():
        designer.settle()
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]] == []

    designer.button("dashboard").click()
    designer.button(scheme.title()).click()
    expect(page.locator("#wall .line")).to_have_count(4)
    designer.field("color").get_by_role("textbox").fill("rde")
    check()
    designer.button("Undo").click()
    designer.chip("model").click()
    check()
    page.locator("#save").click()
    expect(designer.dialog).to_be_visible()
    check()
