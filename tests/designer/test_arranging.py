"""Rows and segments, in a real browser."""

import tomllib

from playwright.sync_api import expect

from tests.designer.driving import PHONE

SEARCHES = {
    "directory": "dir",
    "5-hour": "five_hour",
    "rate limit": "five_hour",
    "limit": "five_hour",
    "quota": "five_hour",
    "weekly limit": "seven_day",
    "usage": "context",
    "date": "clock",
}


def test_segments_are_dragged_in_around_and_out(designer):
    designer.drag(designer.offer("cost"), designer.chip("branch"), across=0.2)
    assert designer.words() == ["web-01 PROD ~/api $1.27 main Opus"]

    designer.drag(designer.chip("dir"), designer.chip("branch"), across=0.8)
    assert designer.words() == ["web-01 PROD $1.27 main ~/api Opus"]

    designer.drag(designer.chip("model"), designer.line)
    designer.drag(designer.chip("model"), designer.page.locator(".row.new"), across=0.99)
    assert designer.shown()[1] == "Opus".rjust(96)

    designer.drag(designer.chip("model"), designer.page.locator("#palette"))
    assert designer.words() == ["web-01 PROD $1.27 main ~/api"]

    designer.chip("cost").hover()
    designer.page.mouse.down()
    designer.page.mouse.move(5, 5, steps=3)
    designer.page.keyboard.press("Escape")
    designer.page.mouse.up()
    assert designer.words() == ["web-01 PROD $1.27 main ~/api"]


def test_a_layout_is_built_and_saved_by_keyboard_alone(designer, inventory):
    page = designer.page

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def tab_to(element, key="Tab"):
        for _ in range(80):
            if element.evaluate("element => element === document.activeElement"):
                return
            press(key)
        raise AssertionError(f"{key} never reaches {element}")

    tab_to(designer.chip("dir"))
    press("Delete", "Shift+ArrowDown", "Shift+ArrowRight")
    expect(page.locator("#toast")).to_contain_text("Moved branch to row 2, right side, place 1.")
    tab_to(designer.button("Add to a new row, left side"))
    press("Enter", *"contex", "Enter")
    assert designer.words() == ["web-01 PROD Opus", "main", "ctx 43%"]

    tab_to(designer.chip("context"), "Shift+Tab")
    press("Enter")
    tab_to(page.get_by_role("switch", name="Bar"))
    press("Space", "Escape")
    expect(designer.chip("context")).to_be_focused()
    designer.settle()
    press("Control+s")
    expect(designer.dialog.get_by_role("group", name="The changes to the file")).to_be_focused()
    press("Space", "Enter")  # typing on saves nothing
    tab_to(designer.dialog.get_by_role("button", name="Save"))
    press("Enter")

    expect(designer.dialog).to_contain_text("fleet deploy")
    saved = tomllib.loads(inventory.read_text())
    assert saved["layouts"]["custom"] == {"rows": ["host model", "> branch", "context"]}
    assert saved["segments"] == {"context": {"bar": True}}


def test_on_a_phone_it_fits_and_works_by_touch(inventory, open_designer):
    designer = open_designer(device=PHONE)
    page = designer.page
    assert page.locator(".scope strong").evaluate("name => name.scrollWidth == name.clientWidth")

    designer.drag_by_touch(designer.chip("model"), designer.side(2, "left"))
    page.get_by_role("searchbox", name="Search segments").fill("cost")
    designer.offer("cost").scroll_into_view_if_needed()
    designer.drag_by_touch(designer.offer("cost").locator(".grip"), designer.side(2, "right"), hold=False)
    assert designer.words() == ["web-01 PROD ~/api main", "Opus $1.27"]

    page.get_by_role("searchbox", name="Search segments").fill("cost")
    designer.chip("dir").evaluate("chip => scrollBy(0, chip.getBoundingClientRect().top - 100)")
    designer.drag_by_touch(designer.offer("cost"), page.locator(".screen"))  # which lies over row 1
    page.evaluate("scrollTo(0, 0)")
    designer.drag_by_touch(designer.chip("dir"), page.locator("h1"), hold=False)
    assert page.evaluate("scrollY") > 0
    assert designer.words() == ["web-01 PROD ~/api main", "Opus $1.27"]

    designer.textbox("badge_color").fill("gren")
    expect(designer.field("badge_color")).to_contain_text("unknown colour")
    expect(page.get_by_text("This cannot be saved")).to_be_hidden()
    designer.textbox("badge_color").blur()
    designer.button("Light").dispatch_event("click")  # a redraw, which must not focus the field again
    designer.button("Take it back").tap()

    designer.chip("branch").tap()
    designer.button("Remove").tap()
    expect(page.get_by_text("Removed branch.")).to_be_in_viewport(ratio=1)
    designer.offer("cost").tap()
    expect(page.get_by_text("Added cost2 to row 1")).to_be_in_viewport(ratio=1)
    page.locator("#wall").scroll_into_view_if_needed()
    expect(designer.button("Undo")).to_be_in_viewport(ratio=1)
    expect(page.locator("#save")).to_be_in_viewport(ratio=1)
    assert designer.words() == ["web-01 PROD ~/api $1.27", "Opus $1.27"]
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_undo_and_redo_take_a_typed_word_as_one_step(designer):
    designer.design_for("prod")
    designer.button("minimal").click()
    designer.field("badge").get_by_role("textbox").press_sequentially("EU-")
    assert designer.words() == ["web-01 EU-PROD api"]

    designer.page.keyboard.press("Control+z")
    assert designer.words() == ["web-01 PROD api"]
    designer.button("Undo").click()
    expect(designer.page.locator("#save")).to_have_text("Saved")
    designer.button("Redo").click()
    designer.page.keyboard.press("Control+Shift+z")
    assert designer.words() == ["web-01 EU-PROD api"]


def test_typing_on_does_not_answer_a_question(designer):
    designer.design_for("dev-01")
    designer.textbox("separator").press(":")
    expect(designer.dialog).to_contain_text("also reaches dev-02")

    designer.page.keyboard.type(" x\n")

    assert designer.dialog.is_visible()


def test_a_shared_layout_or_segment_changes_only_after_a_warning(designer, inventory):
    designer.design_for("dev-01")
    designer.offer("cost").click()
    expect(designer.dialog).to_contain_text("also reaches dev-02")
    designer.button("Copy it for dev-01").click()
    expect(designer.chip("cost")).to_be_visible()
    designer.settle()

    designer.page.locator('.spot[title="model"]').click()
    expect(designer.page.locator("#segment")).to_contain_text("also reach web-01, web-02 and dev-02")
    prefix = designer.field("prefix").get_by_role("textbox")
    expect(prefix).to_be_disabled()
    designer.button("Copy it for dev-01").click()
    expect(designer.page.locator("#segment h2")).to_have_text("model_dev_01")
    prefix.fill("m:")
    assert designer.words() == ["dev-01 ~/api $1.27 m:Opus"]

    designer.save()
    saved = tomllib.loads(inventory.read_text())
    assert saved["layouts"]["review"] == {"rows": ["host dir > model"]}
    assert saved["segments"] == {"model_dev_01": {"use": "model", "prefix": "m:"}}


def test_a_layout_is_changed_for_all_then_renamed_then_deleted(designer, inventory):
    designer.design_for("dev-01")
    designer.button("|").click()
    designer.button("Change it for all").click()
    expect(designer.page.locator("#save")).to_have_text("Save 1 change")
    designer.offer("cost").click()
    designer.rename("layout", "mine")
    expect(designer.button("mine")).to_be_visible()
    designer.save()
    saved = tomllib.loads(inventory.read_text())
    assert saved["layouts"] == {"mine": {"rows": ["host dir cost > model"], "separator": " | "}}
    assert saved["hosts"]["dev-02"] == {"layout": "mine"}

    designer.button("Done").click()
    designer.button("Delete the layout").click()
    designer.button("Delete it").click()
    expect(designer.line).to_have_accessible_name("dev-01 ~/api main Opus")


def test_search_undo_the_selection_and_the_focus_follow_the_segment(designer):
    page = designer.page
    search = page.get_by_label("Search segments")
    for query, best in SEARCHES.items():
        search.fill(query)
        expect(page.locator(".offer .name").first).to_have_text(best)
    search.press("Enter")
    expect(designer.chip("clock")).to_be_visible()
    search.press("Control+z")
    expect(designer.chip("clock")).to_have_count(0)

    designer.chip("model").press("Shift+ArrowLeft")
    page.keyboard.press("Enter")
    page.keyboard.press("Control+z")
    expect(designer.chip("model")).to_have_attribute("aria-expanded", "true")
    designer.chip("model").press("Control+Shift+z")
    expect(designer.chip("model")).to_be_focused()

    search.fill("cost")
    designer.offer("cost").click()
    expect(search).to_have_value("")
    designer.chip("cost").click()
    page.keyboard.press("Control+z")
    expect(page.locator("#board")).to_be_focused()


def test_a_second_instance_has_its_own_options_and_an_own_segment_can_be_mended(designer, inventory):
    designer.offer("context").click()
    designer.offer("context").click()
    designer.chip("context2").click()
    designer.textbox("prefix").fill("also ")
    designer.rename("segment", "again")
    assert designer.words() == ["web-01 PROD ~/api main Opus ctx 43% also 43%"]

    designer.button("Add a field segment").click()
    designer.page.keyboard.insert_text("model.id")
    designer.page.keyboard.press("Enter")
    designer.chip("my_field").click()
    designer.textbox("field").fill("model id")
    designer.settle()
    designer.page.keyboard.press("Escape")
    designer.chip("my_field").click()
    expect(designer.field("field")).to_contain_text("is not a dotted path")
    designer.textbox("field").fill("version")
    expect(designer.page.locator("#save")).to_be_enabled()
    designer.button("Delete the segment").click()

    designer.save()
    saved = tomllib.loads(inventory.read_text())
    assert saved["layouts"]["custom"] == {"rows": ["host dir branch model context again"]}
    assert saved["segments"] == {"again": {"use": "context", "prefix": "also "}}


def test_only_the_segment_that_was_meant_is_removed(inventory, open_designer):
    inventory.write_text('[layouts.standard]\nrows = ["host model dir", "tmux", "model cost clock"]\n')
    designer = open_designer()
    designer.page.locator('.spot[title="model"]').last.click()
    expect(designer.page.locator(".spot.selected")).to_have_count(1)
    designer.button("Remove").click()

    expect(designer.chip("cost")).to_be_focused()
    for _ in range(3):  # the key is held
        designer.page.keyboard.down("Delete")
    designer.page.keyboard.up("Delete")

    designer.save()
    assert tomllib.loads(inventory.read_text())["layouts"]["standard"]["rows"] == [
        "host model dir",
        "tmux",
        "clock",
    ]


def test_a_removed_segment_leaves_no_table_and_no_mistake(designer, inventory):
    for _ in range(2):
        designer.offer("clock").click()
    designer.save()
    designer.button("Done").click()
    designer.chip("clock2").press("Delete")
    designer.chip("clock").click()
    designer.textbox("color").fill("gren")
    expect(designer.page.locator("#save")).to_be_disabled()

    designer.button("Remove").click()

    designer.save()
    assert "clock" not in inventory.read_text()


def test_own_segments_are_added_and_markup_stays_text(designer, tmp_path):
    markup = "<img src=x onerror=alert(1)></text>"
    for kind, value in {"text": markup, "field": "model.id", "command": f"touch {tmp_path}/ran"}.items():
        designer.button(f"Add a {kind} segment").click()
        designer.page.keyboard.insert_text(value)
        designer.page.keyboard.press("Enter")
        expect(designer.chip(f"my_{kind}")).to_be_visible()

    assert designer.words() == [f"web-01 PROD ~/api main Opus {markup} claude-opus-5-6 <my_command>"]
    assert "onerror=alert(1)></text>" in designer.line.text_content()
    expect(designer.page.locator("main img")).to_have_count(0)
    assert not (tmp_path / "ran").exists()

    designer.button("Add a field segment").click()
    designer.page.keyboard.insert_text("a b")
    designer.page.keyboard.press("Enter")
    expect(designer.dialog).to_contain_text("is not a dotted path")
