// One key of the inventory in a form: its label, its control, where its value comes from, and its mistake.

/** @import { Child } from "../dom.js" */
/** @import { Field, Keys } from "../model/types.js" */
import { button, h, newId, redraw } from "../dom.js";
import { change, state, withValue } from "../model/state.js";
import { get, startsWith } from "../model/tables.js";
import { explained, labelOf, withCode } from "../words.js";
import { choiceControl, inputControl, listControl, switchControl } from "./basic.js";
import { colorControl } from "./color.js";

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {(value: unknown) => void} show
 *
 * @typedef {object} Wiring
 * @property {Field} field
 * @property {string} label
 * @property {Record<string, string>} aria the attributes that name and describe the control
 * @property {(value: unknown, typed?: boolean) => unknown} set null takes the key away
 *
 * @typedef {object} Options
 * @property {() => Keys} keys
 * @property {string} [label]
 * @property {(wiring: Wiring) => Control} [control] if not the usual one for the field
 * @property {() => unknown} [fallback] what holds without the key, if not the field's default
 * @property {() => [inputs: unknown, draw: () => Child[]]} [note] in place of the field's help
 * @property {(value: unknown) => Promise<import("../model/types.js").Table | null>} [edited] the next draft
 * @property {() => string} [placeholder]
 * @property {boolean} [required]
 * @property {boolean} [helped] shows the field's help as well as the note
 */

const CONTROLS = {
  text: inputControl,
  number: inputControl,
  switch: switchControl,
  choice: choiceControl,
  color: colorControl,
  list: listControl,
};

/** @param {Field} field @param {Options} options */
export function formField(field, { keys, label = labelOf(field.key), required = false, ...options }) {
  const fallback = options.fallback ?? (() => (required ? undefined : field.default));
  const name = h("span", { class: "label", id: newId() }, label);
  const note = h("p", { class: "note", id: newId() }, withCode(field.help));
  const mistake = h("p", { class: "mistake", id: newId() });
  const aria = { "aria-labelledby": name.id, "aria-describedby": `${mistake.id} ${note.id}` };
  const control = (options.control ?? CONTROLS[field.control])({ field, label, aria, set });
  const reset = button("Reset", takeAway, { class: "link", "aria-label": `Reset ${label.toLowerCase()}` });
  const element = h(
    "div",
    { class: `field ${field.control}`, "data-key": field.key },
    h("div", { class: "field-head" }, name, !required && reset),
    control.element,
    mistake,
    options.helped && h("p", { class: "note" }, withCode(field.help)),
    note,
  );
  if (options.note) name.title = field.help.replaceAll("`", "");

  /** @param {unknown} value */
  async function set(value, typed = false) {
    const draft = options.edited ? await options.edited(value) : withValue(state.draft, keys(), value, fallback());
    if (draft) change(draft, { field: typed ? name.id : "" });
    else update();
  }

  function takeAway() {
    /** @type {HTMLElement | null} */ (element.querySelector("input, textarea, select, [aria-pressed]"))?.focus();
    set(null);
  }

  function update() {
    const own = get(state.draft, keys());
    const mistakes = state.view.mistakes.filter((each) => startsWith(each.keys, keys()));
    control.show(own ?? fallback());
    if (options.placeholder) control.element.setAttribute("placeholder", options.placeholder());
    reset.hidden = own === undefined;
    element.querySelector("input, textarea")?.setAttribute("aria-invalid", String(mistakes.length > 0));
    mistake.textContent = mistakes.map(explained).join(". ");
    if (options.note) redraw(note, ...options.note());
  }

  return { element, update };
}
