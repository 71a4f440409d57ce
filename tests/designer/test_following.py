"""The page follows what an editor or git does to the file, in a real browser."""

import re
import tomllib

from playwright.sync_api import expect

from tests.designer.driving import INVENTORY

WEB_02 = '[hosts.web-02]\ngroups = ["prod"]\n'


def test_with_nothing_unsaved_it_follows_by_itself_and_remembers_no_save(designer, inventory):
    designer.design_for("prod")
    designer.textbox("badge").fill("MINE")
    designer.save()
    designer.button("Done").click()

    for badge in "EDITOR", "PROD":
        inventory.write_text(INVENTORY.replace("PROD", badge))
        expect(designer.line).to_have_accessible_name(f"web-01 {badge} ~/api main Opus")

    expect(designer.dialog).to_have_count(0)
    expect(designer.button("Undo")).to_be_disabled()
    expect(designer.page.locator("#save")).to_have_text("Saved")


def test_an_edit_of_a_retired_host_goes_to_no_other(designer, inventory):
    designer.design_for("web-02")
    designer.textbox("badge").fill("DB")
    inventory.write_text(edited := INVENTORY.replace("web-02", "laptop"))

    expect(designer.dialog.get_by_role("group", name="[hosts.web-02]")).to_contain_text(
        re.compile(r'no such table.*badge = "DB"', re.DOTALL)
    )
    designer.button("Keep these").click()

    expect(designer.page.locator("#save")).to_have_text("Saved")
    designer.button("Undo").click()
    designer.save()
    assert tomllib.loads(inventory.read_text()) == tomllib.loads(f'{edited}{WEB_02}badge = "DB"')


def test_a_conflict_shows_both_values_once_and_the_other_edits_stay(designer, open_designer, inventory):
    designer.design_for("prod")
    designer.textbox("badge").fill("MINE")
    designer.textbox("confirm").fill("Read")
    designer.button("block").click()
    second = open_designer(server=designer.server, context=designer.page.context)
    edited = INVENTORY.replace('"PROD"', '"EDITOR"\nconfirm = ["Edit", "Read"]')
    inventory.write_text(edited)

    for tab in designer, second:
        expect(tab.dialog.get_by_role("group")).to_have_text(
            ['[groups.prod] badgeThe file\'s"EDITOR"Mine"MINE"']
        )
    expect(designer.dialog.get_by_role("radio", name="The file's")).to_be_checked()
    designer.keep("Mine")
    expect(second.dialog).to_have_count(0)
    inventory.write_text(edited := edited + "\n[hosts.new]\n")
    expect(designer.page.locator("#wall")).to_contain_text("5 hosts")
    designer.page.reload()
    designer.button("Undo").click()

    designer.save()
    assert inventory.read_text() == edited.replace("EDITOR", "MINE")


def test_a_layout_that_is_kept_comes_back_on_its_hosts(designer, inventory):
    designer.design_for("dev-01")
    designer.offer("cost").click()
    designer.button("Change it for all").click()
    expect(designer.chip("cost")).to_be_visible()
    inventory.write_text(INVENTORY.replace('layout = "review"\n', "").partition("[layouts")[0])

    expect(designer.dialog).to_contain_text("puts it back in [hosts.dev-01] layout and [hosts.dev-02] layout")
    designer.keep("Mine")

    designer.save()
    assert tomllib.loads(inventory.read_text()) == tomllib.loads(INVENTORY.replace("dir >", "dir cost >"))


def test_a_layout_that_has_lost_its_hosts_says_so(designer, inventory):
    designer.design_for("dev-01")
    designer.offer("cost").click()
    designer.button("Change it for all").click()
    expect(designer.chip("cost")).to_be_visible()
    inventory.write_text(INVENTORY.replace('layout = "review"\n', "").replace("> model", "> clock"))

    expect(designer.dialog).to_contain_text("No host in the file uses this layout now.")
    designer.keep("Mine")

    designer.save()
    assert tomllib.loads(inventory.read_text()) == tomllib.loads(INVENTORY.replace("dir >", "dir cost >"))


def test_only_the_user_answers_a_question_and_undo_keeps_the_other_answer(designer, inventory):
    designer.design_for("prod")
    designer.textbox("badge").fill("M")
    designer.textbox("confirm").fill("Read")
    inventory.write_text(edited := INVENTORY.replace("PROD", "E"))
    expect(mine := designer.dialog.get_by_role("radio", name="Mine")).to_be_visible()
    designer.page.keyboard.type("\nBash(rm *)\n")

    mine.check()
    first = designer.dialog.element_handle()
    inventory.write_text(edited + "[hosts.new]\n")
    first.wait_for_element_state("hidden")
    expect(mine).to_be_checked()

    designer.keep("The file's")
    expect(designer.textbox("badge")).to_have_value("E")
    inventory.write_text(INVENTORY.replace("PROD", "F"))
    expect(designer.textbox("badge")).to_have_value("F")
    designer.button("Undo").click()
    expect(designer.textbox("badge")).to_have_value("M")


def test_an_edit_and_its_history_outlast_a_branch_that_has_it_too(designer, inventory):
    designer.design_for("prod")
    designer.button("Reset badge").click()
    inventory.write_text(INVENTORY.replace('badge = "PROD"\n', ""))
    expect(designer.page.locator("#save")).to_have_text("Saved")
    designer.page.reload()
    designer.settle()

    inventory.write_text(INVENTORY)

    expect(designer.page.locator("#save")).to_have_text("Save 1 change")
    designer.button("Undo").click()
    expect(designer.textbox("badge")).to_have_value("PROD")


def test_edits_wait_while_the_file_is_gone_or_mistaken(designer, inventory):
    designer.design_for("web-02")
    designer.button("Delete the host").click()
    designer.button("Delete it").click()
    alarms = designer.page.locator("#alarms")

    inventory.unlink()
    expect(alarms).to_contain_text("is gone or empty")
    inventory.write_text(INVENTORY.replace('"review"', '"reviw"'))
    designer.page.reload()
    expect(alarms).to_contain_text('unknown layout "reviw"')
    expect(designer.page.locator("#save")).to_be_disabled()
    inventory.write_text(INVENTORY)

    designer.save()
    assert inventory.read_text() == INVENTORY.replace(f"{WEB_02}\n", "")
