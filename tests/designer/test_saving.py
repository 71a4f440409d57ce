"""From the page to the file, in a real browser."""

import re
import tomllib

from playwright.sync_api import expect

from tests.designer.driving import INVENTORY


def test_saving_shows_the_diff_and_changes_only_that(inventory, open_designer):
    designer = open_designer("-i", inventory)
    designer.design_for("prod")
    designer.offer("cost").click()
    designer.settle()

    designer.page.locator("#save").click()

    added = ['+ layout = "prod"', "+", "+ [layouts.prod]", '+ rows = ["host dir branch model cost"]']
    expect(designer.dialog.locator(".added")).to_have_text(added)
    assert inventory.read_text() == INVENTORY
    designer.dialog.get_by_role("button", name="Save").click()
    commands = [f"fleet diff -i {inventory}", f"fleet deploy -i {inventory}"]
    expect(designer.dialog.locator(".command code")).to_have_text(commands)
    assert inventory.read_text() == (
        INVENTORY.replace('"PROD"\n', '"PROD"\nlayout = "prod"\n')
        + '\n[layouts.prod]\nrows = ["host dir branch model cost"]\n'
    )


def test_a_mistake_shows_beside_its_field_and_stops_the_save(designer):
    designer.button("minimal").click()
    color = designer.field("color")

    color.get_by_role("textbox").fill("gren")

    expect(color).to_contain_text('did you mean "green"?')
    expect(designer.page.locator("#save")).to_be_disabled()
    assert designer.words() == ["web-01 PROD api"]
    expect(designer.page.get_by_text("This cannot be saved")).to_be_in_viewport(ratio=1)
    designer.button("block").click()
    designer.button("Take it back").click()
    expect(designer.page.locator("#save")).to_have_text("Save 2 changes")
    expect(designer.page.locator("#save")).to_be_enabled()


def test_taking_back_a_wrong_rule_keeps_the_others(inventory, open_designer):
    inventory.write_text('[defaults]\nconfirm = ["Edit"]\n')
    designer = open_designer(device={"viewport": {"width": 1280, "height": 800}})
    designer.textbox("confirm").fill("Edit(\nRead\nBsh(rm *)")
    alarm = designer.page.locator("#alarms .banner")
    expect(alarm).to_be_visible()
    assert (box := alarm.bounding_box())["x"] + box["width"] < designer.page.locator("#look").bounding_box()[
        "x"
    ]

    designer.button("Take it back").click()

    expect(designer.textbox("confirm")).to_have_value("Edit\nRead")


def test_a_mistake_keeps_the_spelling_of_a_hosts_name(designer):
    designer.design_for("web-02")
    designer.textbox("label").fill("web-01")
    expect(designer.field("label").locator(".mistake")).to_have_text(re.compile("^web-01 and web-02"))


def test_a_file_that_changed_on_disk_is_not_overwritten(designer, inventory):
    designer.button("minimal").click()
    designer.page.locator("#save").click()
    expect(designer.dialog).to_contain_text("minimal")
    theirs = INVENTORY + "\n[hosts.theirs]\n"
    designer.page.route(
        "**/api/save", lambda route: inventory.write_text(theirs) and route.continue_(), times=1
    )

    designer.dialog.get_by_role("button", name="Save").click()

    expect(designer.dialog).to_contain_text("Nothing was saved")
    assert inventory.read_text() == theirs
    designer.button("OK").click()
    designer.save()
    assert inventory.read_text() == theirs.replace("one each\n", 'one each\nlayout = "minimal"\n')


def test_without_an_inventory_it_offers_to_write_one(open_designer, tmp_path):
    designer = open_designer()
    expect(designer.page.locator("#alarms")).to_contain_text("There is no inventory yet")
    assert designer.words() == ["example ~/api main Opus"]

    def add(what, name):
        designer.page.get_by_role("button", name="Design for:").click()
        designer.dialog.get_by_role("button", name=f"Add a {what}").click()
        designer.page.keyboard.insert_text(name)
        designer.page.keyboard.press("Enter")
        expect(designer.page.get_by_role("button", name="Design for:")).to_contain_text(name)

    add("group", "prod")
    designer.field("badge").get_by_role("textbox").fill("PROD")
    add("host", "db.example.com")
    designer.textbox("color").fill("re")  # the first key of a new table, and a mistake
    designer.settle()
    designer.page.keyboard.press("d")
    designer.button("prod").click()
    add("project", "/srv/api")
    designer.button("minimal").click()
    assert designer.words() == ["db PROD api"]
    assert list(tmp_path.iterdir()) == []
    designer.save()

    saved = tomllib.loads((tmp_path / "inventory.toml").read_text())
    assert saved["groups"] == {"prod": {"badge": "PROD"}}
    assert saved["hosts"]["db.example.com"] == {
        "color": "red",
        "groups": ["prod"],
        "projects": {"/srv/api": {"layout": "minimal"}},
    }
