"""An edit reaches the table and the hosts that the page names, in a real browser."""

import tomllib
from pathlib import Path

from playwright.sync_api import expect

from fleet.inventory.load import parse
from tests.designer.driving import INVENTORY

MIXED = """\
[defaults]
theme = "nord"
[groups.prod]
badge = "PROD"
badge_color = "red"
style = "block"
[groups.db]
[hosts.db-01]
groups = ["prod", "db"]
[hosts.db-02]
groups = ["db"]
"""


def copied(designer):
    designer.button("Copy").click()
    expect(result := designer.dialog.get_by_role("textbox")).not_to_have_value("")
    text = result.input_value()
    designer.page.keyboard.press("Escape")
    return text


def test_a_group_whose_hosts_inherit_different_values(inventory, open_designer):
    inventory.write_text(MIXED)
    designer = open_designer()
    assert parse(MIXED + copied(designer), Path("copy.toml")).unlisted["copied"].look.theme.name == "nord"
    designer.design_for("db")
    expect(designer.field("style")).to_contain_text(
        "From [groups.prod], for db-01. For db-02 it is the default."
    )
    assert tomllib.loads(copied(designer)) == {"groups": {"db": {"theme": "nord"}}}

    designer.button("block").click()
    designer.design_for("db-01")
    designer.button("Pick badge colour").click()
    designer.button("no colour of its own").click()
    designer.textbox("label").fill("main-db")

    designer.save()
    saved = tomllib.loads(inventory.read_text())
    assert saved["groups"]["db"] == {"style": "block"}
    assert saved["hosts"]["db-01"] == {"groups": ["prod", "db"], "badge_color": "", "label": "main-db"}


def test_a_click_on_the_wall_opens_the_host_and_no_edit_goes_to_the_table_before(designer, inventory):
    page, held = designer.page, []
    page.route("**/api/view", lambda route: held.append(route), times=1)
    box = designer.button("minimal").bounding_box()

    with page.expect_request("**/api/view"):
        page.locator("#wall").get_by_role("button", name="web-02").click()
    page.mouse.click(box["x"] + 9, box["y"] + 9)

    expect(page.locator("#save")).to_have_text("Saved")
    held[0].continue_()
    designer.textbox("color").fill("208")
    designer.design_for("prod")
    designer.textbox("confirm").press_sequentially("Read\nWrite")
    designer.settle()
    designer.field("remind").get_by_role("switch").uncheck()
    designer.textbox("frame").press_sequentially("true")
    expect(page.locator(".prompt")).to_have_css("border-top-color", "rgb(17, 168, 205)")
    page.locator("#save").click()
    # No colour is locked yet, so the pin on web-02 moves that of dev-01.
    expect(designer.dialog.locator(".reached")).to_have_text(
        "Changes 2 status lines: web-02, dev-01."
        "Changes the approvals or the frame of 2 hosts: web-01, web-02."
    )
    designer.dialog.locator(".primary").click()
    designer.button("Done").click()
    keys = 'confirm = ["Read", "Write"]\nremind = false\nframe = true\n'
    assert inventory.read_text() == (
        INVENTORY.replace('"PROD"\n', f'"PROD"\n{keys}').replace('["prod"]\n', '["prod"]\ncolor = 208\n')
    )


def test_rules_add_up_and_a_frame_takes_a_colour(inventory, open_designer):
    text = MIXED.replace("[groups.prod]", 'confirm = "Read"\n[groups.prod]\nconfirm = ["Edit"]')
    inventory.write_text(text + 'agents = ["claude", "verboo"]\n')
    designer = open_designer()
    designer.design_for("db")
    rules = designer.field("confirm").locator(".rule")
    expect(rules).to_have_text(["Read from [defaults]", "Edit from [groups.prod], for db-01"])
    expect(designer.field("remind").get_by_role("switch")).to_be_checked()
    expect(designer.field("remind")).to_contain_text("From confirm in [groups.prod].")
    for key in "frame", "remind", "confirm", "reaches":
        expect(designer.field(key)).to_contain_text("Verboo Code ignores it, on db-02.")

    designer.textbox("confirm").fill("WebFetch")
    designer.textbox("frame").press_sequentially("196")
    designer.textbox("reaches").fill("prod")
    expect(designer.page.locator(".prompt")).to_have_css("border-top-color", "rgb(255, 0, 0)")
    designer.design_for("db-01")
    assert tomllib.loads(copied(designer))["hosts"]["db-01"]["confirm"] == ["Read", "Edit", "WebFetch"]
    designer.button("Take the inherited rules away").click()

    designer.save()
    saved = tomllib.loads(inventory.read_text())
    assert saved["groups"]["db"] == {"confirm": ["WebFetch"], "frame": 196, "reaches": ["prod"]}
    assert saved["hosts"]["db-01"]["confirm"] == []


def test_a_project_on_a_wrapped_host(inventory, open_designer):
    inventory.write_text('[hosts.a]\nwrap = "existing"\n[hosts.a.projects."/srv"]\nbadge = "SRV"\n')
    designer = open_designer()
    designer.design_for("a")
    designer.page.get_by_label("Scenario").select_option("paste")
    designer.dialog.get_by_role("textbox").fill('{"session_id": "1", "cwd": "/srv/api"}')
    designer.button("Preview it").click()
    expect(designer.line.first).to_have_accessible_name("a SRV <your line>")

    designer.design_for("/srv")
    designer.button("|").click()
    expect(designer.dialog).to_contain_text("This project shows a wrapped line")
    designer.button("Keep it").click()
    designer.button("standard").click()

    expect(designer.line).to_have_count(1)
    designer.save()
    assert inventory.read_text().endswith('badge = "SRV"\nlayout = "standard"\n')


def test_tables_are_found_renamed_and_deleted(inventory, open_designer):
    more = '\n[hosts.web-10]\n[hosts.web-1]\n[hosts.web-1.projects."/a"]  # ours\n[hosts."ci-[001:099]"]\n'
    inventory.write_text(INVENTORY + more)
    designer = open_designer()
    scope = designer.page.get_by_role("button", name="Design for:")
    designer.design_for("ci-057")
    assert designer.words() == ["ci-057 ~/api main Opus"]
    designer.button("Delete the host").click()
    designer.button("Delete it").click()
    designer.design_for("web-1")
    expect(scope.locator("strong")).to_have_text("web-1")

    designer.button("Rename the host").click()
    designer.dialog.get_by_role("textbox").fill("prod")
    designer.button("Rename").click()
    expect(designer.dialog).to_contain_text('a host and a group would both be "prod"')
    designer.page.keyboard.press("Escape")
    designer.rename("host", "app")
    designer.design_for("/a")
    designer.rename("project", "/b")
    designer.design_for("prod")
    designer.rename("group", "live")

    designer.save()
    more = '\n[hosts.web-10]\n[hosts.app]\n[hosts.app.projects."/b"]  # ours\n'
    assert inventory.read_text() == INVENTORY.replace("prod", "live") + more
    designer.button("Done").click()
    designer.button("Delete the group").click()
    designer.button("Delete it").click()
    designer.save()
    assert tomllib.loads(inventory.read_text())["hosts"]["web-02"] == {}
