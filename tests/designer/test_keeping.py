"""No work is lost between tabs, reloads, restarts and an editor, in a real browser."""

import re
import signal
import tomllib

import pytest
from playwright.sync_api import expect

from tests.designer.driving import INVENTORY

TWO_ROWS = INVENTORY.replace(
    '["host dir > model"]  # short', '[\n  "host dir",  # where\n  "model",  # what\n  "cost",  # price\n]'
)


def test_tabs_share_one_draft_and_its_history_outlasts_a_reload(designer, open_designer, inventory):
    second = open_designer(server=designer.server, context=designer.page.context)
    designer.design_for("prod")
    designer.button("minimal").click()
    designer.textbox("badge").fill("EU")
    second.button("Light").click()
    expect(second.page.locator("#save")).to_have_text("Save 2 changes")

    designer.page.reload()

    assert designer.words() == ["web-01 EU api"]
    designer.button("Undo").click()
    assert designer.words() == ["web-01 PROD api"]
    second.button("Redo").click()
    second.save()
    expect(designer.page.locator("#save")).to_have_text("Saved")
    assert tomllib.loads(inventory.read_text())["groups"]["prod"] == {"badge": "EU", "layout": "minimal"}

    second.button("Done").click()
    for tab, segment in (designer, "cost"), (second, "effort"):
        tab.design_for("dev-01")
        tab.offer(segment).click()
    second.button("Change it for all").click()
    expect(designer.page.locator("#save")).to_have_text("Save 1 change")
    designer.button("Change it for all").click()
    expect(designer.page.get_by_text("so make yours again")).to_be_visible()
    assert designer.words() == ["dev-01 ~/api high Opus"]


def test_work_outlasts_the_server_and_a_dead_tab_brings_nothing_back(inventory, open_designer):
    dead = open_designer("-i", inventory, device={"viewport": {"width": 800, "height": 600}})
    dead.textbox("badge").fill("OLD")
    dead.settle()
    dead.server.send_signal(signal.SIGTERM)
    dead.server.wait()

    banner = dead.page.get_by_text("The designer has stopped")
    expect(banner).to_be_in_viewport(ratio=1)
    expect(banner).to_contain_text(f"fleet design --port {dead.port} -i {inventory}")
    expect(dead.page.locator("#save")).to_be_disabled()
    dead.button("Copy").click()
    expect(dead.dialog.get_by_role("alert")).to_have_text("The designer has stopped.")
    expect(dead.dialog.get_by_role("button", name="Copy")).to_be_disabled()
    dead.page.keyboard.press("Escape")

    inventory.write_text(INVENTORY.replace("# one each", '\ntheme = "nord"'))
    alive = open_designer("-i", f"../{inventory.parent.name}/{inventory.name}", context=dead.page.context)
    expect(alive.textbox("badge")).to_have_value("OLD")
    alive.textbox("badge").fill("NEW")
    alive.save()
    dead.button("Light").click()
    alive.page.reload()
    expect(alive.page.locator("#save")).to_have_text("Saved")
    assert tomllib.loads(inventory.read_text())["defaults"] == {
        "color": "distinct",
        "theme": "nord",
        "badge": "NEW",
    }


def test_an_editors_changes_are_merged_and_only_a_collision_is_asked(inventory, open_designer):
    inventory.write_text(TWO_ROWS)
    designer = open_designer()
    designer.design_for("prod")
    designer.textbox("badge").fill("MINE")
    designer.button("review").click()
    designer.settle()
    designer.offer("clock").click()
    designer.button("Change it for all").click()
    designer.design_for("web-02")
    designer.textbox("color").fill("208")
    theirs = TWO_ROWS.replace("web-02", "web-03").replace("review", "short").replace("PROD", "THEIRS")
    inventory.write_text(theirs := theirs.replace('"model"', '"model effort"'))

    designer.load()

    expect(designer.dialog.locator("legend")).to_have_text(["[groups.prod] badge"])
    designer.keep("THEIRS")
    expect(designer.line).to_have_accessible_name(re.compile(r"web-03 THEIRS ~/api \S+ Opus high"))
    designer.button("Undo").click()
    expect(designer.textbox("color")).to_have_value("distinct")
    designer.button("Redo").click()
    designer.save()
    assert inventory.read_text() == (
        theirs.replace('"host dir"', '"host dir clock"')
        .replace('"THEIRS"\n', '"THEIRS"\nlayout = "short"\n')
        .replace('["prod"]\n', '["prod"]\ncolor = 208\n')
    )


def test_each_row_that_collides_is_settled_on_its_own(inventory, open_designer):
    inventory.write_text(TWO_ROWS.replace('[hosts.dev-02]\nlayout = "review"\n', ""))
    designer = open_designer()
    designer.design_for("dev-01")
    for row, segment in {2: "effort", 3: "clock"}.items():
        designer.button(f"Add to row {row}, left side").click()
        designer.offer(segment).click()
        designer.settle()
    inventory.write_text(INVENTORY)

    designer.load()
    designer.keep("model effort", "The file's")

    expect(designer.line).to_have_accessible_name("dev-01 ~/api Opus Opus high")


@pytest.mark.parametrize("is_emptied", [False, True])
def test_a_deletion_outlasts_a_file_that_is_away_for_a_moment(designer, inventory, is_emptied):
    designer.design_for("web-02")
    designer.button("Delete the host").click()
    designer.button("Delete it").click()
    expect(designer.page.locator("#save")).to_have_text("Save 1 change")
    away = inventory.rename(inventory.with_name("away"))
    if is_emptied:
        inventory.touch()

    designer.page.reload()
    expect(designer.dialog).to_contain_text("The inventory is gone")
    away.rename(inventory)
    designer.button("Look again").click()

    designer.save()
    assert inventory.read_text() == INVENTORY.replace('[hosts.web-02]\ngroups = ["prod"]\n\n', "")


def test_work_outlasts_a_replaced_link_and_what_the_file_has_too_is_said(inventory, open_designer):
    inventory.symlink_to(inventory.rename(inventory.with_name("dotfiles.toml")))
    designer = open_designer()
    designer.textbox("badge").fill("MINE")
    designer.button("minimal").click()
    expect(designer.page.locator("#save")).to_have_text("Save 2 changes")
    inventory.unlink()
    inventory.write_text(INVENTORY.replace("# one each", '\nlayout = "minimal"'))

    designer.page.reload()

    expect(designer.page.get_by_text("The file already has some of your changes")).to_be_visible()
    expect(designer.page.locator("#save")).to_have_text("Save 1 change")


def test_undo_past_a_save_leaves_what_an_editor_has_changed_since(designer, inventory):
    designer.design_for("prod")
    designer.button("minimal").click()
    designer.textbox("badge").fill("MINE")
    designer.save()
    designer.button("Done").click()
    inventory.write_text(inventory.read_text().replace("MINE", "THEIRS"))
    designer.load()
    designer.button("Leave it so").click()
    expect(designer.textbox("badge")).to_have_value("THEIRS")

    designer.button("Undo").click()
    designer.keep("THEIRS")
    designer.button("Undo").click()

    designer.save()
    assert inventory.read_text() == INVENTORY.replace("PROD", "THEIRS")


def test_discarded_work_outlasts_a_file_that_collides_with_it(designer, inventory):
    designer.design_for("prod")
    designer.textbox("badge").fill("MINE")
    designer.page.locator("#save").click()
    designer.button("Discard them").click()
    inventory.write_text(INVENTORY.replace("PROD", "THEIRS"))
    designer.page.reload()
    expect(designer.textbox("badge")).to_have_value("THEIRS")

    designer.button("Undo").click()
    designer.keep("MINE")

    expect(designer.textbox("badge")).to_have_value("MINE")


def test_undo_takes_back_the_overruling_of_the_file(designer, inventory):
    designer.design_for("prod")
    designer.textbox("badge").fill("MINE")
    inventory.write_text(INVENTORY.replace("PROD", "THEIRS"))
    designer.load()
    designer.keep("MINE")

    designer.button("Undo").click()

    expect(designer.textbox("badge")).to_have_value("THEIRS")
    expect(designer.page.locator("#save")).to_have_text("Saved")


def test_a_save_that_an_editors_older_copy_overwrites_is_made_again(designer, inventory):
    designer.design_for("prod")
    designer.rename("group", "live")
    designer.textbox("badge").fill("LIVE")
    designer.save()
    inventory.write_text(older := INVENTORY + "\n[hosts.theirs]\n")

    designer.page.reload()
    expect(designer.dialog).to_contain_text("It has dropped or rewritten what you changed in")
    designer.button("Make my changes again").click()

    designer.save()
    assert inventory.read_text() == older.replace("prod", "live").replace("PROD", "LIVE")


def test_a_saved_rule_is_offered_again_each_time_an_older_copy_sets_another(designer, inventory):
    designer.design_for("prod")
    designer.textbox("confirm").fill("Bash(rm *)")
    designer.save()
    for is_first in (True, False):
        designer.button("Done").click()
        inventory.write_text(INVENTORY.replace("[groups.prod]", '[groups.prod]\nconfirm = ["Write"]'))
        designer.load()
        designer.button("Make my changes again").click()
        if is_first:
            designer.keep("Mine")
        designer.save()
        assert 'confirm = ["Bash(rm *)"]' in inventory.read_text()


def test_a_file_that_was_meant_to_go_back_stays_so_and_redo_still_has_the_change(designer, inventory):
    designer.textbox("badge").fill("MINE")
    designer.save()
    designer.button("Done").click()
    inventory.write_text(INVENTORY)
    designer.load()
    designer.button("Leave it so").click()
    expect(designer.textbox("badge")).to_have_value("")

    designer.button("Undo").click()
    expect(designer.page.get_by_text("The file has undone that already")).to_be_visible()
    designer.page.reload()
    designer.button("Redo").click()

    expect(designer.textbox("badge")).to_have_value("MINE")


def test_a_deletion_outlasts_a_table_that_is_cut_and_pasted(designer, inventory):
    designer.design_for("web-01")
    designer.button("Delete the host").click()
    designer.button("Delete it").click()
    table = '[hosts.web-01]\ngroups = ["prod"]  # the old one\n\n'
    inventory.write_text(without := INVENTORY.replace(table, ""))
    designer.load()
    expect(designer.page.locator("#save")).to_have_text("Saved")
    inventory.write_text(INVENTORY.replace("old one", "very old one"))

    designer.load()
    designer.button("Make my changes again").click()

    designer.page.locator("#save").click()
    expect(designer.dialog).to_contain_text("Deletes 1 comment: “# the very old one”")
    designer.dialog.locator(".primary").click()
    designer.button("Done").click()
    assert inventory.read_text() == without


@pytest.mark.parametrize(("choice", "name"), [("Mine", "live"), ("The file's", "production")])
def test_a_table_that_both_have_renamed_stays_one_table(designer, inventory, choice, name):
    designer.design_for("prod")
    designer.rename("group", "live")
    designer.textbox("badge").fill("MINE")
    inventory.write_text(INVENTORY.replace("prod", "production").replace("PROD", "THEIRS"))

    designer.load()
    expect(designer.dialog.locator("legend")).to_have_text("The name of [groups.prod]")
    designer.keep(choice)
    expect(designer.dialog.locator("legend")).to_have_text(f"[groups.{name}] badge")
    designer.keep("Mine")

    designer.save()
    assert inventory.read_text() == INVENTORY.replace("prod", name).replace("PROD", "MINE")


def test_another_tabs_change_is_its_own_undo_step_and_is_seen_after_a_question(designer, open_designer):
    second = open_designer(server=designer.server, context=designer.page.context)
    for tab in designer, second:
        tab.design_for("web-01")
    designer.textbox("badge").fill("A")
    expect(second.textbox("badge")).to_have_value("A")
    second.textbox("label").fill("main")
    expect(designer.textbox("label")).to_have_value("main")
    designer.textbox("badge").fill("AB")

    designer.button("Undo").click()

    expect(designer.line).to_have_accessible_name(re.compile("main A "))
    designer.button("Delete the host").click()
    second.rename("host", "app")
    expect(designer.page.locator("#save")).to_have_text("Save 3 changes")
    designer.button("Delete it").click()
    expect(designer.page.get_by_text("Another tab has renamed or deleted")).to_be_visible()


def test_comments_stay_with_their_row_and_their_renamed_table(inventory, open_designer):
    text = TWO_ROWS.replace('[hosts.dev-02]\nlayout = "review"\n', "") + "\n[layouts.last]\nrows = ['dir']\n"
    inventory.write_text(text)
    designer = open_designer()
    designer.design_for("dev-01")

    designer.button("Remove row 2").dblclick()
    designer.rename("layout", "mine")
    designer.page.locator("#save").dblclick()

    expect(designer.dialog).to_have_count(1)
    designer.dialog.locator(".primary").click()
    designer.button("Done").click()
    text = text.replace('  "model",  # what\n', "")
    assert inventory.read_text() == text.replace("review", "mine")
    designer.button("Undo").click()
    designer.save()
    assert inventory.read_text() == text


def test_a_save_without_an_answer_says_only_what_is_known(designer, inventory):
    def cut_off(route):
        route.fetch()
        route.abort()

    designer.page.route("**/api/save", cut_off)
    designer.button("minimal").click()
    designer.save()
    designer.button("Done").click()

    designer.page.route("**/api/file", lambda route: route.abort())
    designer.button("compact").click()
    designer.page.locator("#save").click()
    designer.dialog.locator(".primary").click()
    expect(designer.dialog).to_contain_text("It may not have been saved")
    designer.page.unroute("**/api/file")
    designer.page.reload()
    expect(designer.page.locator("#save")).to_have_text("Saved")
    assert 'layout = "compact"' in inventory.read_text()


CUT_OFF_THE_NEXT_VIEW = """{
  const whole = fetch;
  window.fetch = async (address, options) => {
    if (address !== "api/view") return whole(address, options);
    window.fetch = whole;
    return new Response(new ReadableStream({ start: (body) => body.error() }));
  };
}"""


def test_a_late_or_cut_off_answer_costs_no_change_and_no_comment(designer, inventory):
    page, held = designer.page, []
    page.evaluate(CUT_OFF_THE_NEXT_VIEW)
    designer.design_for("prod")
    designer.rename("group", "live")
    page.route("**/api/save", lambda route: held.append((route, route.fetch())), times=1)
    page.locator("#save").click()
    designer.dialog.locator(".primary").click()
    page.keyboard.press("Escape")
    designer.textbox("badge").fill("LIVE")
    designer.load()
    expect(page.locator("#save")).to_have_text("Save 1 change")

    ((route, answer),) = held
    route.fulfill(response=answer)
    designer.button("Done").click()
    page.add_init_script(f"if (!sessionStorage.cut) {{ sessionStorage.cut = 1; {CUT_OFF_THE_NEXT_VIEW} }}")
    page.reload()
    expect(page.get_by_text("The designer has stopped")).to_be_visible()
    page.reload()

    designer.save()
    assert inventory.read_text() == INVENTORY.replace("prod", "live").replace("PROD", "LIVE")
