// The rows, where segments are arranged.

/** @import { Position, Row } from "../model/rows.js" */
import { buttonsControl } from "../controls/basic.js";
import { settingField } from "../controls/setting.js";
import { tableTools } from "../dialogs/own-table.js";
import { button, byId, fill, focusOn, h, redraw } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { currentRows, layoutName, layoutNames, segmentNamed, select, selectedAt, setRows } from "../model/layouts.js";
import { state, update } from "../model/state.js";
import { same } from "../model/tables.js";
import { SIDES, described } from "../words.js";
import { chipId, onChipKey } from "./chip-keys.js";
import { draggable } from "./drag.js";

/** @param {HTMLElement} root */
export function board(root) {
  const control = buttonsControl("pills", () => layoutNames().map((name) => ({ name })));
  const [field] = state.catalogue.settings.filter(({ key }) => key === "layout");
  const layout = settingField(field, { control });
  const tools = h("div", { class: "tools" });
  const rows = h("div", { class: "rows" });
  const keys = h(
    "p",
    { class: "note keys", id: "chip-keys" },
    ["Drag segments in, around and out. By keyboard: ", h("kbd", {}, "Shift"), " + arrows move, "],
    [h("kbd", {}, "Enter"), " opens options, ", h("kbd", {}, "Delete"), " removes."],
  );
  fill(root, h("div", { class: "section-head" }, h("h2", {}, "Rows"), tools), layout.element, rows, keys);

  return () => {
    const { view, target } = state;
    const now = currentRows();
    const shown = view.drawing?.spots.map((spot) => spot.segment);
    const colors = now.flat(2).map((name) => segmentNamed(name)?.hex);
    layout.update();
    const isPreset = state.catalogue.presets.some(({ name }) => name === layoutName());
    redraw(tools, layoutName(), () => !isPreset && tableTools(["layouts", layoutName()]));
    // A drag holds on to the elements that it started with.
    if (document.body.classList.contains("dragging")) return;
    redraw(rows, [now, selectedAt(), target, shown, colors, view.subject.hex], () =>
      [...now, /** @type {Row} */ ([[], []])].map((row, number) => rowOf(row, number, now, shown)),
    );
  };
}

/** @param {Row} row @param {number} number @param {Row[]} rows @param {string[] | undefined} shown */
function rowOf(row, number, rows, shown) {
  const isNew = number === rows.length;
  const sides = row.map((names, side) => {
    const targeted = number === Math.min(state.target.row, rows.length) && side === state.target.side;
    const where = `${isNew ? "a new row" : `row ${number + 1}`}, ${SIDES[side]} side`;
    const add = button([icon("plus"), isNew && !side && "New row"], () => aimAt(number, side), {
      class: targeted ? "add targeted" : "add",
      title: `Add to ${where}`,
      "aria-label": `Add to ${where}`,
      "data-id": `add-${number}-${side}`,
    });
    const chips = names.map((name, index) => chip(name, { row: number, side, index }, shown));
    return h(
      "div",
      { class: `side ${SIDES[side]}`, "data-row": number, "data-side": side },
      [number === 0 && !side && hostChip(), ...chips, add],
    );
  });
  const raised = () => rows.with(number, rows[number - 1]).with(number - 1, row);
  const tools = number > 0 && !isNew && [
    iconButton("up", `Move row ${number + 1} up`, () => setRows(raised()), { "data-id": `raise-${number}` }),
    iconButton("trash", `Remove row ${number + 1}`, async () => {
      await setRows(rows.toSpliced(number, 1));
      focusOn(byId("board"), `add-${number - 1}-0`);
    }),
  ];
  return h(
    "div",
    { class: isNew ? "row new" : "row", role: "group", "aria-label": isNew ? "A new row" : `Row ${number + 1}` },
    h("div", { class: "sides" }, sides),
    h("div", { class: "row-tools" }, tools),
  );
}

function hostChip() {
  const title = "The host and its badge always lead. Change them under Look.";
  return h("span", { class: "chip host", title, "--color": state.view.subject.hex }, "host");
}

/** @param {string} name @param {Position} at @param {string[] | undefined} shown */
function chip(name, at, shown) {
  const segment = segmentNamed(name);
  const absent = shown && segment && !shown.includes(segment.name);
  const selected = same(at, selectedAt());
  const element = button(name, () => openOptions(selected ? null : at), {
    class: absent ? "chip absent" : "chip",
    title: absent ? "Not in this preview: it has nothing to show, or does not fit." : segment?.example,
    "aria-label": `${name}, ${described(at)}${absent ? ", not in this preview" : ""}`,
    "aria-describedby": "chip-keys",
    "aria-expanded": String(selected),
    "data-id": chipId(at),
    "--color": segment?.hex,
    onkeydown: (/** @type {KeyboardEvent} */ event) => onChipKey(event, name, at),
  });
  return draggable(element, name, at);
}

/** @param {Position | null} at */
function openOptions(at) {
  select(at);
  if (at) focusOn(byId("segment"), "heading");
}

/** @param {number} row @param {number} side */
function aimAt(row, side) {
  update({ target: { row, side }, selected: null });
  focusOn(byId("palette"), "search");
}
