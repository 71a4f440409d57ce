// The selected segment's options.

/** @import { Kind } from "../model/types.js" */
/** @import { Position } from "../model/rows.js" */
import { formField } from "../controls/field.js";
import { tableTools } from "../dialogs/own-table.js";
import { button, fill, h, redraw } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { currentRows, segmentNamed, select, selectedAt, setRows } from "../model/layouts.js";
import { positionsOf } from "../model/rows.js";
import { isOwn, kindOf, twinOf } from "../model/segments.js";
import { agreeToChange, mayChange, state } from "../model/state.js";
import { named, scopeOwner, scopeWord, withCode } from "../words.js";
import { DIRECTIONS, focusChip, move, remove } from "./chip-keys.js";

/** @param {HTMLElement} root */
export function segmentPanel(root) {
  /** @type {{name: string, update: () => void} | null} */
  let form = null;
  root.addEventListener("keydown", (event) => event.key === "Escape" && close());

  return () => {
    const written = selectedAt() && state.selected?.name;
    const name = written && (segmentNamed(written)?.name ?? written);
    if (name !== form?.name) {
      const kind = name && kindOf(name);
      form = name && kind ? { name, update: build(root, name, kind) } : null;
    }
    root.hidden = !form;
    form?.update();
  };
}

function close() {
  const at = selectedAt();
  select(null);
  focusChip(at);
}

/** @param {HTMLElement} root @param {string} name @param {Kind} kind */
function build(root, name, kind) {
  const table = ["segments", name];
  const at = () => /** @type {Position} */ (selectedAt());
  const fields = kind.fields.map((field) => ({
    rare: field.rare,
    ...formField(field, { keys: () => [...table, field.key], required: kind.custom && field.key === kind.name }),
  }));
  /** @param {boolean} rare */
  const elements = (rare) => fields.filter((field) => field.rare === rare).map((field) => field.element);
  const more = h("details", {}, h("summary", {}, "More options"), elements(true));
  const options = h("fieldset", { "aria-label": `Options of ${name}` }, elements(false), more);
  const warning = h("div");
  const twins = h(
    "div",
    { class: "banner" },
    h("p", {}, "It is in the rows more than once, with the same options."),
    button("Give this one its own", () => copy(name, name)),
  );
  fill(
    root,
    h(
      "div",
      { class: "section-head" },
      h("h2", { class: "code", tabindex: -1, "data-id": "heading" }, name),
      iconButton("close", "Close the options", close),
    ),
    h("p", { class: "reach" }, withCode(kind.summary)),
    h(
      "div",
      { class: "mover" },
      Object.values(DIRECTIONS).map((way) =>
        iconButton(way, `Move ${way}`, () => move(name, at(), way), { class: "square", repeats: true }),
      ),
      button([icon("trash"), "Remove"], () => remove(name, at())),
    ),
    isOwn(name) && tableTools(table),
    warning,
    twins,
    options,
  );

  return () => {
    const sharers = segmentNamed(name)?.sharers ?? { count: 0, names: [] };
    options.disabled = !mayChange(table, sharers);
    twins.hidden = options.disabled || positionsOf(currentRows(), name).length < 2;
    const forScope = `${name.slice(0, 32)}_${scopeWord(state.view.scope).replaceAll("-", "_")}`;
    redraw(warning, [options.disabled, sharers, state.view.scope], () =>
      options.disabled &&
      h(
        "div",
        { class: "banner caution" },
        h("p", {}, `Its options also reach ${named(sharers)}.`),
        button(`Copy it for ${scopeOwner(state.view.scope)}`, () => copy(name, forScope)),
        button("Change it for all", () => agreeToChange(table)),
      ),
    );
    for (const field of fields) field.update();
  };
}

/** Puts a twin in the selected segment's place. @param {string} name @param {string} wanted the twin's name */
function copy(name, wanted) {
  const { row, side, index } = /** @type {Position} */ (selectedAt());
  const twin = twinOf(name, wanted);
  const rows = currentRows();
  rows[row][side][index] = twin.name;
  return setRows(rows, twin.define, { name: twin.name, nth: 0 });
}
