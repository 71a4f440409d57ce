// The segments that the rows name, and second instances of them.

/** @import { Position } from "./rows.js" */
/** @import { Table } from "./types.js" */
import { currentRows, place } from "./layouts.js";
import { state } from "./state.js";
import { freeName, has, put, tableAt } from "./tables.js";

/** From the draft, since the view has only a stand-in for a segment whose table is mistaken. @param {string} name */
export function kindOf(name) {
  const { kinds } = state.catalogue;
  const table = tableAt(state.draft, ["segments", name]);
  const builtIn = String(table.use ?? name).toLowerCase();
  return kinds.find((kind) => kind.custom && has(table, [kind.name])) ?? kinds.find((kind) => kind.name === builtIn);
}

/** Whether the inventory defines it, and does not only set a built-in one's options. @param {string} name */
export function isOwn(name) {
  const kind = kindOf(name);
  return Boolean(kind && (kind.custom || kind.name !== name));
}

/**
 * A free name for another segment like this one, and how to define it in a draft.
 * @param {string} name @param {string} wanted
 */
export function twinOf(name, wanted = name) {
  const taken = [...state.view.segments.map((each) => each.name), ...Object.keys(tableAt(state.draft, ["segments"]))];
  const twin = freeName(wanted, taken);
  const table = { ...(isOwn(name) ? {} : { use: name }), ...tableAt(state.draft, ["segments", name]) };
  return { name: twin, define: (/** @type {Table} */ draft) => put(draft, ["segments", twin], table) };
}

/** A built-in segment that the rows have already is added as a twin, with options of its own. */
export function addSegment(/** @type {string} */ name, /** @type {Position} */ to) {
  if (kindOf(name)?.custom || !currentRows().flat(2).includes(name)) return place(name, null, to);
  const twin = twinOf(name);
  return place(twin.name, null, to, twin.define);
}
