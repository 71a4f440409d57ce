// A layout's rows, and the moves of a segment among them. `host` is not in them: it always leads.

/**
 * @typedef {[string[], string[]]} Row the left side and the right
 * @typedef {{row: number, side: number}} Side the row after the last is a new one
 * @typedef {Side & {index: number}} Position
 * @typedef {{name: string, nth: number}} Mark a segment in the rows, wherever it moves; `nth` tells twins apart
 * @typedef {"left" | "right" | "up" | "down"} Direction
 * @typedef {{rows: Row[], at: Position | null}} Arrangement `at` is where the moved segment is now
 */

import { same } from "./tables.js";

/** @param {string[]} written as in the inventory @returns {Row[]} */
export function parseRows(written) {
  /** @param {string} side */
  const names = (side = "") => side.split(/\s+/).filter((name) => name && name.toLowerCase() !== "host");
  return written.map((row) => [names(row.split(">")[0]), names(row.split(">")[1])]);
}

/** A row that has not changed keeps its spelling. @param {Row[]} rows @param {string[]} written as they were */
export function writeRows(rows, written = []) {
  const spellings = new Map(written.map((row, number) => [JSON.stringify([!number, ...parseRows([row])]), row]));
  return rows.map(
    ([left, right], number) =>
      spellings.get(JSON.stringify([!number, [left, right]])) ??
      [...(number ? [] : ["host"]), ...left, ...(right.length ? [">", ...right] : [])].join(" "),
  );
}

/** The first stays, for the host. @param {Row[]} rows */
export function withoutEmptyRows(rows) {
  return rows.filter((sides, number) => number === 0 || sides.flat().length);
}

/** @param {Row[]} rows @param {Position} at @returns {string | undefined} */
export function nameAt(rows, { row, side, index }) {
  return rows[row]?.[side][index];
}

/** @param {Row[]} rows @returns {Position[]} in reading order */
export function positions(rows) {
  return rows.flatMap((sides, row) => sides.flatMap((names, side) => names.map((_, index) => ({ row, side, index }))));
}

/** @param {Row[]} rows @param {Position} at @returns {Mark} */
export function markOf(rows, at) {
  const name = nameAt(rows, at) ?? "";
  return { name, nth: positionsOf(rows, name).findIndex((each) => same(each, at)) };
}

/** @param {Row[]} rows @param {string} name */
export function positionsOf(rows, name) {
  return positions(rows).filter((at) => nameAt(rows, at) === name);
}

/**
 * Takes the segment out of `from` and puts it at `to`; either may be null. Both count as the rows are now.
 * @param {Row[]} rows @param {string} name @param {Position | null} from @param {Position | null} to
 * @returns {Arrangement}
 */
export function arranged(rows, name, from, to) {
  /** @type {Row[]} */
  const result = [...structuredClone(rows), [[], []]];
  if (from) result[from.row][from.side].splice(from.index, 1);
  const kept = () => withoutEmptyRows(result);
  if (!to) return { rows: kept(), at: null };
  const row = result[Math.min(to.row, rows.length)];
  const shifted = from?.row === to.row && from.side === to.side && from.index < to.index;
  const index = Math.min(to.index - Number(shifted), row[to.side].length);
  row[to.side].splice(index, 0, name);
  return { rows: kept(), at: { row: kept().indexOf(row), side: to.side, index } };
}

/**
 * Where one step takes a segment, as `to` for `arranged`; null at an edge.
 * @param {Row[]} rows @param {Position} at @param {Direction} direction @returns {Position | null}
 */
export function step(rows, at, direction) {
  const { row, side, index } = at;
  switch (direction) {
    case "left":
      if (index > 0) return { ...at, index: index - 1 };
      return side ? { row, side: 0, index: Infinity } : null;
    case "right":
      if (index < rows[row][side].length - 1) return { ...at, index: index + 2 };
      return side ? null : { row, side: 1, index: 0 };
    case "up":
      return row ? { ...at, row: row - 1 } : null;
    case "down":
      return row && row === rows.length - 1 && rows[row].flat().length === 1 ? null : { ...at, row: row + 1 };
  }
}
