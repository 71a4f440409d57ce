// A dialog that asks for a few values, and stays open until they are right.

/** @import { Child } from "../dom.js" */
/** @import { Keys, Mistake, Table } from "../model/types.js" */
import { h, newId } from "../dom.js";
import { Refusal, about, ask, reasonOf } from "../model/server.js";
import { state } from "../model/state.js";
import { has, same } from "../model/tables.js";
import { explained, header } from "../words.js";
import { openDialog } from "./dialog.js";

/**
 * @param {string} title @param {Child[]} fields @param {string} action
 * @param {() => Promise<(() => unknown) | void>} submit throws a Refusal to keep the dialog open; what it returns
 *   runs once the dialog has closed
 */
export function openForm(title, fields, action, submit, style = "") {
  const mistake = h("p", { class: "mistake", role: "alert" });
  const form = h("form", { id: newId(), class: "stack loose", onsubmit }, fields, mistake);
  const go = h("button", { class: "primary", form: form.id }, action);
  const dialog = openDialog(title, [form], [go], style);
  /** @type {HTMLElement | null} */ (form.querySelector("input, textarea"))?.focus();

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    go.disabled = true;
    try {
      const then = await submit();
      if (!dialog.open) return;
      dialog.close();
      then?.();
    } catch (error) {
      mistake.textContent = reasonOf(error);
    } finally {
      go.disabled = false;
    }
  }
}

/** Refuses a draft whose new table is there already, or brings a mistake. @param {Table} draft @param {Keys} table */
export async function checkNew(draft, table) {
  const listed = { layouts: state.view.layouts, segments: state.view.segments }[table[0]]; // also the built-in ones
  if (has(state.draft, table) || listed?.some(({ name }) => name === table[1])) {
    throw new Refusal(0, `There is a ${header(table)} already.`);
  }
  /** @type {Mistake[]} */
  const mistakes = await ask("check", about(draft));
  const added = mistakes.find((mistake) => !state.view.mistakes.some((known) => same(known, mistake)));
  if (added) throw new Refusal(0, explained(added));
}
