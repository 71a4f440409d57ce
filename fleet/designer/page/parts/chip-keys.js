// Arranging by keyboard.

/** @import { Direction, Position } from "../model/rows.js" */
import { byId, focusOn } from "../dom.js";
import { currentRows, place } from "../model/layouts.js";
import { markOf, positions, step } from "../model/rows.js";
import { same } from "../model/tables.js";

/** @type {Record<string, Direction>} */
export const DIRECTIONS = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down" };

/** By its segment, so that the focus follows that. @param {Position} at */
export function chipId(at) {
  const { name, nth } = markOf(currentRows(), at);
  return `chip-${name}-${nth}`;
}

/** Without a chip there, the first row's add button. @param {Position | null | undefined} at */
export function focusChip(at) {
  focusOn(byId("board"), at ? chipId(at) : "add-0-0");
}

/** @param {KeyboardEvent} event @param {string} name @param {Position} at */
export async function onChipKey(event, name, at) {
  const direction = DIRECTIONS[event.key];
  const removing = event.key === "Delete" || event.key === "Backspace";
  if (!(direction || removing) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (removing && event.repeat) return; // the focus has gone on to the next segment
  if (removing) await remove(name, at);
  else if (event.shiftKey) focusChip(await move(name, at, direction));
  else focusChip(neighbour(at, direction) ?? at);
}

/** Returns where it is now. @param {string} name @param {Position} at @param {Direction} direction */
export async function move(name, at, direction) {
  const to = step(currentRows(), at, direction);
  return to ? place(name, at, to) : at;
}

/** @param {string} name @param {Position} at */
export async function remove(name, at) {
  const order = orderOf(at);
  await place(name, at, null);
  const left = positions(currentRows());
  focusChip(left[order] ?? left.at(-1));
}

/** @param {Position} at */
function orderOf(at) {
  return positions(currentRows()).findIndex((each) => same(each, at));
}

/** @param {Position} at @param {Direction} direction @returns {Position | undefined} */
function neighbour(at, direction) {
  const all = positions(currentRows());
  if (direction === "left" || direction === "right") return all[orderOf(at) + (direction === "left" ? -1 : 1)];
  const row = all.filter((each) => each.row === at.row + (direction === "up" ? -1 : 1));
  return row.findLast((each) => each.side === at.side && each.index <= at.index) ?? row[0];
}
