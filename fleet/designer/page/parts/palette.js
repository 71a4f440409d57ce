// Every segment that can be added, with its example.

/** @import { Segment } from "../model/types.js" */
import { searchBox } from "../controls/basic.js";
import { addOwnSegment } from "../dialogs/own-segment.js";
import { deleteTable } from "../dialogs/own-table.js";
import { button, fill, h, redraw } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { currentRows } from "../model/layouts.js";
import { addSegment, isOwn } from "../model/segments.js";
import { state } from "../model/state.js";
import { SEGMENT_SYNONYMS, matching } from "../search.js";
import { SIDES } from "../words.js";
import { draggable } from "./drag.js";

/** @param {HTMLElement} root */
export function palette(root) {
  let usedBefore = 0;
  const target = h("span", { class: "note" });
  const list = h("div", { class: "offers" });
  const search = searchBox("Search segments", draw, list);
  for (const each of [search, list]) each.onkeydown = walk;
  const makers = state.catalogue.kinds
    .filter((kind) => kind.custom)
    .map((kind) =>
      button([icon("plus"), kind.name], () => addOwnSegment(kind), {
        title: kind.summary,
        "aria-label": `Add a ${kind.name} segment`,
      }),
    );
  const head = h("div", { class: "section-head" }, h("h2", {}, "Segments"), target);
  fill(root, head, search, list, h("div", { class: "makers" }, makers));

  /** @param {Segment} segment */
  const describe = ({ name, group, example, summary }) => ({ names: [name], texts: [group, example, summary] });

  /** The list is one stop for Tab; the arrow keys move inside it. @param {KeyboardEvent} event */
  function walk(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [search, ...list.querySelectorAll("button")];
    stops[stops.findIndex((stop) => stop === event.target) + step]?.focus();
  }

  function draw() {
    const rows = currentRows();
    const used = rows.flat(2);
    if (used.length > usedBefore) search.value = ""; // it has found its segment
    usedBefore = used.length;
    const offered = state.view.segments.filter(({ name }) => name !== "host");
    const found = matching(offered, search.value.replaceAll("-", " "), describe, SEGMENT_SYNONYMS);
    const { row, side } = state.target;
    target.textContent = `Adds to ${row < rows.length ? `row ${row + 1}` : "a new row"}, ${SIDES[side]}`;
    const inputs = found.map(({ name, example, hex }) => [name, example, hex, used.includes(name)]);
    redraw(list, [inputs, !search.value], () => [
      ...found.flatMap((segment, index) => [
        !search.value && segment.group !== found[index - 1]?.group && h("h3", {}, segment.group),
        offer(segment, used.includes(segment.name), index === 0),
      ]),
      !found.length && h("p", { class: "note" }, "No segment matches. You can make your own, below."),
    ]);
  }

  return draw;
}

/** @param {Segment} segment @param {boolean} used @param {boolean} first */
function offer({ name, example, summary, hex }, used, first) {
  const element = button(
    [
      h("span", { class: "grip" }, icon("grip")),
      h("span", { class: "unseen" }, used ? "Add another" : "Add"),
      h("span", { class: "name" }, name),
      h("span", { class: "example" }, example),
    ],
    () => addSegment(name, { ...state.target, index: Infinity }),
    {
      class: used ? "offer used" : "offer",
      title: summary.replaceAll("`", ""),
      "data-id": `offer-${name}`,
      tabindex: first ? 0 : -1,
      "--color": hex,
    },
  );
  // One that is in the rows is deleted from its options.
  const trash = isOwn(name) && !used && iconButton("trash", `Delete ${name}`, () => deleteTable(["segments", name]));
  return h("div", { class: "offered" }, draggable(element, name, null), trash);
}
