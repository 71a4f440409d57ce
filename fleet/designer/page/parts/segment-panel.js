// The selected segment's options.

/** @import { Kind, Segment } from "../model/types.js" */
/** @import { Direction, Position } from "../model/rows.js" */
import { formField } from "../controls/field.js";
import { button, fill, focusOn, h, redraw } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { currentRows, scopeWord, segmentNamed, setRows } from "../model/layouts.js";
import { nameAt } from "../model/rows.js";
import { agreeToChange, mayChange, state, update } from "../model/state.js";
import { freeName, put, tableAt } from "../model/tables.js";
import { named, scopeOwner, withCode } from "../words.js";
import { focusChip, move, remove } from "./chip-keys.js";

/** @type {Direction[]} */
const DIRECTIONS = ["left", "right", "up", "down"];

/** @param {HTMLElement} root */
export function segmentPanel(root) {
  /** @type {{name: string, update: () => void} | null} */
  let form = null;
  root.addEventListener("keydown", (event) => event.key === "Escape" && close());

  return () => {
    const name = state.selected && nameAt(currentRows(), state.selected);
    // An open form stays even if the view lacks its segment, as it does while that one's table is mistaken.
    if (name !== form?.name) {
      const segment = name ? segmentNamed(name) : undefined;
      const kind = state.catalogue.kinds.find((each) => each.name === segment?.kind);
      form = name && segment && kind ? { name, update: build(root, segment, kind) } : null;
    }
    root.hidden = !form;
    form?.update();
  };
}

function close() {
  const at = state.selected;
  update({ selected: null });
  focusChip(at);
}

/** @param {HTMLElement} root @param {Segment} segment @param {Kind} kind */
function build(root, { name }, kind) {
  const table = ["segments", name];
  const at = () => /** @type {Position} */ (state.selected);
  const fields = kind.fields.map((field) => ({
    rare: field.rare,
    ...formField(field, { keys: () => [...table, field.key], required: kind.custom && field.key === kind.name }),
  }));
  /** @param {boolean} rare */
  const elements = (rare) => fields.filter((field) => field.rare === rare).map((field) => field.element);
  const more = h("details", {}, h("summary", {}, "More options"), elements(true));
  const options = h("fieldset", { "aria-label": `Options of ${name}` }, elements(false), more);
  const warning = h("div");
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
      DIRECTIONS.map((way) => iconButton(way, `Move ${way}`, () => move(name, at(), way), { class: "square" })),
      button([icon("trash"), "Remove"], () => remove(name, at())),
    ),
    warning,
    options,
  );

  /** @param {() => unknown} decide */
  const thenOptions = (decide) => async () => {
    await decide();
    focusOn(root, "heading");
  };

  return () => {
    const sharers = segmentNamed(name)?.sharers ?? { count: 0, names: [] };
    options.disabled = !mayChange(table, sharers);
    redraw(warning, [options.disabled, sharers, state.view.scope], () =>
      options.disabled &&
      h(
        "div",
        { class: "banner caution" },
        h("p", {}, `Its options also reach ${named(sharers)}.`),
        button(`Copy it for ${scopeOwner(state.view.scope)}`, thenOptions(() => copy(name, kind, at()))),
        button("Change it for all", thenOptions(() => agreeToChange(table))),
      ),
    );
    for (const field of fields) field.update();
  };
}

/**
 * Puts a second segment of the same kind in this one's place.
 * @param {string} name @param {Kind} kind @param {Position} at
 */
function copy(name, kind, at) {
  const taken = state.view.segments.map((segment) => segment.name);
  const copyName = freeName(`${name.slice(0, 32)}_${scopeWord().replaceAll("-", "_")}`, taken);
  const table = { ...(kind.custom ? {} : { use: kind.name }), ...tableAt(state.draft, ["segments", name]) };
  const rows = currentRows();
  rows[at.row][at.side][at.index] = copyName;
  return setRows(rows, (draft) => put(draft, ["segments", copyName], table), at);
}
