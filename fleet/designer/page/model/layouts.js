// The scope's layout, and changes to it.

/** @import { Table } from "./types.js" */
/** @import { Position, Row } from "./rows.js" */
import { choose } from "../dialogs/dialog.js";
import { described, named, scopeOwner, scopeWord, toast } from "../words.js";
import { isMentioned } from "./names.js";
import { arranged, markOf, parseRows, positionsOf, withoutEmptyRows, writeRows } from "./rows.js";
import { agreeToChange, change, mayChange, savedValue, state, update } from "./state.js";
import { freeName, get, has, meant, put, same, startsWith, tableAt } from "./tables.js";

export function layoutNames() {
  const own = Object.keys(tableAt(state.draft, ["layouts"]));
  return [...new Set([...state.catalogue.presets.map((preset) => preset.name), ...own])];
}

export function layoutName() {
  const { scope, settings } = state.view;
  return meant(get(state.draft, [...scope, "layout"]) ?? settings.layout.inherited, layoutNames());
}

/** @returns {Table} */
export function layoutTable() {
  const preset = state.catalogue.presets.find(({ name }) => name === layoutName());
  return { rows: preset?.rows, ...tableAt(state.draft, ["layouts", layoutName()]) };
}

function writtenRows() {
  return [layoutTable().rows ?? "host"].flat().map(String);
}

export function currentRows() {
  return parseRows(writtenRows());
}

/** Where the selected segment is now. @returns {Position | null} */
export function selectedAt() {
  const { selected } = state;
  const twins = selected ? positionsOf(currentRows(), selected.name) : [];
  return twins[selected?.nth ?? 0] ?? twins[0] ?? null;
}

/** @param {Position | null | undefined} at */
export function select(at) {
  update({ selected: at ? markOf(currentRows(), at) : null });
}

/** Whether the scope is a project that shows its host's wrapped line, as it has no layout of its own. */
export function showsWrappedLine() {
  return state.view.unwraps.count > 0 && !has(state.draft, [...state.view.scope, "layout"]);
}

/** @param {string} name as a row spells it */
export function segmentNamed(name) {
  const { segments } = state.view;
  return [name, name.toLowerCase()].map((each) => segments.find((segment) => segment.name === each)).find(Boolean);
}

/**
 * The draft with this key of the layout changed, or null if the user backs out. A preset is copied first, and
 * so is a layout that others share, unless the user wants them changed too.
 * @param {string} key @param {unknown} value
 */
export async function withLayoutKey(key, value) {
  const { scope, layouts, unwraps } = state.view;
  const name = layoutName();
  const table = ["layouts", name];
  const sharers = layouts.find((layout) => layout.name === name)?.sharers;
  let copy = !has(state.draft, table);
  if (showsWrappedLine()) {
    const text = `These rows are only its fallback. Rows of its own would take its place for ${named(unwraps)}.`;
    if ((await choose("This project shows a wrapped line", text, ["Replace it", "Keep it"])) !== 0) return null;
    copy = true;
  }
  if (!copy && sharers && !mayChange(table, sharers)) {
    const answer = await choose(
      `Others share the layout “${name}”`,
      `A change to it also reaches ${named(sharers, 5)}.`,
      ["Change it for all", `Copy it for ${scopeOwner(scope)}`],
    );
    if (answer === null) return null;
    copy = answer === 1;
    if (!copy) agreeToChange(table);
  }
  if (!copy) {
    const changed = put(tableAt(state.draft, table), [key], value);
    return put(state.draft, table, Object.keys(changed).length ? changed : null);
  }
  const copyName = freeName(scopeWord(scope), layoutNames());
  toast(`Made the layout “${copyName}” from “${name}”.`);
  const draft = put(state.draft, ["layouts", copyName], put(layoutTable(), [key], value));
  return put(draft, [...scope, "layout"], copyName);
}

/**
 * Adds, moves or removes a segment, and returns where it is now.
 * @param {string} name @param {Position | null} from @param {Position | null} to
 * @param {(draft: Table) => Table} also more changes in the same step
 */
export async function place(name, from, to, also = (draft) => draft) {
  const { rows, at } = arranged(currentRows(), name, from, to);
  const selected = from && same(from, selectedAt()) ? at && markOf(rows, at) : state.selected;
  if (same(rows, currentRows()) || !(await setRows(rows, also, selected, at ?? undefined))) return from;
  toast(at ? `${from ? "Moved" : "Added"} ${name} to ${described(at)}.` : `Removed ${name}.`);
  return at;
}

/**
 * A segment that leaves its last row takes its unsaved options along, and a second instance its whole table.
 * A text, field or command stays in the palette, unless it is mistaken.
 * @param {Table} draft
 */
function withoutRemoved(draft) {
  for (const { name, kind, sharers } of currentRows().flat(2).flatMap((each) => segmentNamed(each) ?? [])) {
    const table = ["segments", name];
    if (isMentioned(draft, table)) continue;
    const isMistaken = state.view.mistakes.some(({ keys }) => startsWith(keys, table));
    if (has(draft, [...table, "use"])) draft = put(draft, table, null);
    else if (isMistaken || (kind === name && !sharers.count)) draft = put(draft, table, savedValue(table) ?? null);
  }
  return draft;
}

/** False if the user backs out. @param {Row[]} rows @param {(draft: Table) => Table} also */
export async function setRows(rows, also = (draft) => draft, selected = state.selected, target = { row: 0, side: 0 }) {
  const draft = await withLayoutKey("rows", writeRows(withoutEmptyRows(rows), writtenRows()));
  if (draft) change(withoutRemoved(also(draft)), { selected, target });
  return Boolean(draft);
}
