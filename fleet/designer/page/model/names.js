// Renames and deletes the tables that have a name, together with every mention of that name.
//
// Beside its tables, a draft holds a list of its `renames`. Without it a rename would be saved as a deletion and
// a new table, which has neither the comments nor the place of the old one.

/** @import { Changes, Keys, Rename, Table } from "./types.js" */
import { parseRows, withoutEmptyRows, writeRows } from "./rows.js";
import { applied, editsBetween, get, has, meant, put, same, scopesOf, startsWith, tableAt } from "./tables.js";

/** @param {Table} draft */
export function renamesOf(draft) {
  return /** @type {Rename[]} */ (draft.renames ?? []);
}

/** @param {Table} draft */
export function tablesOf(draft) {
  return put(draft, ["renames"], null);
}

/** Two renames of one table in a row become one, or none. @param {Table} draft @param {Rename[]} renames */
export function withRenames(draft, renames) {
  /** @type {Rename[]} */
  const kept = [];
  for (const { keys, name } of renames) {
    const last = kept.at(-1);
    const first = last && same(newKeys(last), keys) ? kept.splice(-1)[0].keys : keys;
    if (first.at(-1) !== name) kept.push({ keys: first, name });
  }
  return put(draft, ["renames"], kept.length ? kept : null);
}

/** @param {Rename[]} renames @returns {Rename[]} */
export function reversed(renames) {
  return renames.map((each) => ({ keys: newKeys(each), name: each.keys.slice(-1)[0] })).reverse();
}

/** @param {Keys} keys @param {Rename[]} renames @returns {Keys} */
export function keysAfter(keys, renames) {
  return renames.reduce((now, each) => (startsWith(now, each.keys) ? now.with(each.keys.length - 1, each.name) : now), keys);
}

/** @param {Rename} rename */
export function newKeys({ keys, name }) {
  return keys.with(-1, name);
}

/** @param {Table} draft @param {Rename} rename */
export function renamed(draft, rename) {
  return withRenames(respelled(draft, rename), [...renamesOf(draft), rename]);
}

/** As `renamed`, but the draft keeps no record of it. @param {Table} draft @param {Rename} rename */
export function respelled(draft, rename) {
  return moved(withMentions(draft, rename.keys, rename.name), rename);
}

/** @param {Table} draft @param {Keys} table */
export function deleted(draft, table) {
  return put(withMentions(draft, table, null), table, null);
}

/** What leads from the file's tables to the draft. @param {Table} document @param {Table} draft @returns {Changes} */
export function changesBetween(document, draft) {
  const renames = [];
  for (const rename of renamesOf(draft)) {
    if (!has(document, rename.keys)) continue; // the table is as new as its name
    renames.push(rename);
    document = moved(document, rename);
  }
  return { renames, edits: editsBetween(document, tablesOf(draft)) };
}

/** @param {Table} document @param {Changes} changes */
export function draftFrom(document, { renames = [], edits }) {
  return withRenames(applied(renames.reduce(moved, document), edits), renames);
}

/** @param {Table} draft @param {Rename} rename */
function moved(draft, { keys, name }) {
  if (!has(draft, keys)) return draft;
  const others = Object.entries(tableAt(draft, keys.slice(0, -1))).filter(([key]) => key !== name);
  const entries = others.map(([key, table]) => [key === keys.at(-1) ? name : key, table]);
  return put(draft, keys.slice(0, -1), Object.fromEntries(entries));
}

/** @param {Table} draft @param {Keys} table @param {string | null} name null takes the mentions away */
export function withMentions(draft, [section, old, ...deeper], name) {
  if (section === "hosts" || deeper.length) return draft; // nothing mentions a host or a project
  const names = Object.keys(tableAt(draft, [section]));
  /** @param {unknown} written */
  const isOld = (written) => written !== undefined && meant(written, names) === old;
  /** @param {Keys} keys */
  const listAt = (keys) => [get(draft, keys) ?? []].flat().map(String);

  if (section === "segments") {
    for (const layout of Object.keys(tableAt(draft, ["layouts"]))) {
      const keys = ["layouts", layout, "rows"];
      const rows = listAt(keys).map((row) => row.replace(/[^\s>]+/g, (each) => (isOld(each) ? (name ?? "") : each)));
      if (same(rows, listAt(keys))) continue;
      draft = put(draft, keys, name ? rows : writeRows(withoutEmptyRows(parseRows(rows)), listAt(keys)));
    }
    for (const theme of Object.keys(tableAt(draft, ["themes"]))) {
      const keys = ["themes", theme, old];
      draft = name ? moved(draft, { keys, name }) : put(draft, keys, null);
    }
  } else if (section === "groups") {
    for (const keys of scopesOf(draft).map((scope) => [...scope, "groups"])) {
      const groups = listAt(keys).flatMap((each) => (isOld(each) ? (name ?? []) : each));
      if (listAt(keys).some(isOld)) draft = put(draft, keys, groups.length ? groups : null);
    }
  } else {
    for (const keys of scopesOf(draft).map((scope) => [...scope, section === "layouts" ? "layout" : "theme"])) {
      if (isOld(get(draft, keys))) draft = put(draft, keys, name);
    }
  }
  return draft;
}
