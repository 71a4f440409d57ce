"""No work is lost between tabs, reloads and restarts, in a real browser."""

import re
import signal
import tomllib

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
    expect(designer.page.get_by_text("Closed an earlier dialog")).to_be_visible()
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
    expect(dead.page.locator("#toast")).to_contain_text("The designer has stopped.")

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


def test_a_review_closes_when_another_tab_edits_or_saves(designer, open_designer):
    designer.button("minimal").click()
    second = open_designer(server=designer.server, context=designer.page.context)

    for act in designer.button("block").click, designer.save:
        second.page.locator("#save").click()
        expect(second.dialog).to_contain_text("minimal")
        act()
        expect(second.dialog).to_have_count(0)

    expect(second.page.locator("#save")).to_have_text("Saved")
    expect(second.button("Undo")).to_be_disabled()


def test_work_outlasts_a_replaced_link(inventory, open_designer):
    inventory.symlink_to(inventory.rename(inventory.with_name("dotfiles.toml")))
    designer = open_designer()
    designer.textbox("badge").fill("MINE")
    designer.button("minimal").click()
    expect(designer.page.locator("#save")).to_have_text("Save 2 changes")
    inventory.unlink()
    inventory.write_text(INVENTORY.replace("# one each", '\nlayout = "minimal"'))

    designer.page.reload()

    expect(designer.page.locator("#save")).to_have_text("Save 1 change")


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
    expect(designer.dialog).to_have_count(0)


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


def test_a_save_without_an_answer_says_only_what_is_known(designer, inventory):
    def cut_off(route):
        route.fetch()
        route.abort()

    designer.page.route("**/api/save", cut_off)
    designer.button("minimal").click()
    designer.save()
    designer.button("Done").click()

    designer.button("compact").click()
    designer.page.locator("#save").click()
    expect(designer.dialog).to_contain_text("compact")
    designer.page.route("**/api/file", lambda route: route.abort())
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
