// Renames and deletes the tables that have a name, together with every mention of that name.
//
// Beside its tables, a draft holds a list of its `renames`. Without it a rename would be saved as a deletion and
// a new table, which has neither the comments nor the place of the old one. reapply.js explains its `matched`.

/** @import { Changes, Edit, Keys, Rename, Table } from "./types.js" */
import { parseRows, withoutEmptyRows, writeRows } from "./rows.js";
import { applied, editsBetween, get, has, meant, put, same, scopesOf, tableAt } from "./tables.js";

/** @param {Table} draft */
function renamesOf(draft) {
  return /** @type {Rename[]} */ (draft.renames ?? []);
}

/** @param {Table} draft */
export function tablesOf(draft) {
  return put(put(draft, ["renames"], null), ["matched"], null);
}

/** @param {Rename} rename */
export function newKeys({ keys, name }) {
  return keys.with(-1, name);
}

/** Two renames of one table in a row become one, or none. @param {Table} draft @param {Rename} rename */
export function renamed(draft, rename) {
  const renames = [...renamesOf(draft)];
  const last = renames.at(-1);
  const { keys } = last && same(newKeys(last), rename.keys) ? renames.splice(-1)[0] : rename;
  if (keys.at(-1) !== rename.name) renames.push({ keys, name: rename.name });
  return put(respelled(draft, rename), ["renames"], renames.length ? renames : null);
}

/** As `renamed`, but the draft keeps no record of it. @param {Table} draft @param {Rename} rename */
export function respelled(draft, rename) {
  return moved(withMentions(draft, rename.keys, rename.name), rename);
}

/** With the names from before these renames. @param {Table} draft @param {Rename[]} renames */
export function unrenamed(draft, renames) {
  const backwards = renames.map((each) => ({ keys: newKeys(each), name: each.keys[each.keys.length - 1] }));
  return backwards.reduceRight(respelled, draft);
}

/** @param {Table} draft @param {Keys} table */
export function deleted(draft, table) {
  return put(withMentions(draft, table, null), table, null);
}

/** @param {Table} draft @param {Keys} table */
export function isMentioned(draft, table) {
  return withMentions(draft, table, null) !== draft;
}

/** What leads from the file's tables to the draft. @param {Table} document @param {Table} draft @returns {Changes} */
export function changesBetween(document, draft) {
  const renames = [];
  for (const rename of renamesOf(draft)) {
    if (!has(document, rename.keys)) continue; // the table is as new as its name
    renames.push(rename);
    document = moved(document, rename);
  }
  return { renames, edits: editsBetween(document, tablesOf(draft)), matched: /** @type {Edit[]} */ (draft.matched ?? []) };
}

/** @param {Table} document @param {Changes} changes */
export function draftFrom(document, { renames = [], edits, matched = [] }) {
  const lists = Object.entries({ renames, matched }).filter(([, list]) => list.length);
  return { ...applied(renames.reduce(moved, document), edits), ...Object.fromEntries(lists) };
}

/** @param {Table} draft @param {Rename} rename */
function moved(draft, { keys, name }) {
  if (!has(draft, keys)) return draft;
  const others = Object.entries(tableAt(draft, keys.slice(0, -1))).filter(([key]) => key !== name);
  const entries = others.map(([key, table]) => [key === keys.at(-1) ? name : key, table]);
  return put(draft, keys.slice(0, -1), Object.fromEntries(entries));
}

/** @param {Table} draft @param {Keys} table @param {string | null} name null takes the mentions away */
function withMentions(draft, [section, old, ...deeper], name) {
  if (deeper.length) return draft; // nothing mentions a project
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
  } else if (section === "groups" || section === "hosts") {
    const lists = section === "groups" ? ["groups", "reaches"] : ["reaches"];
    for (const keys of scopesOf(draft).flatMap((scope) => lists.map((key) => [...scope, key]))) {
      const items = listAt(keys).flatMap((each) => (isOld(each) ? (name ?? []) : each));
      // Without the key, a table would inherit other hosts to reach.
      if (listAt(keys).some(isOld)) draft = put(draft, keys, items.length || keys.at(-1) === "reaches" ? items : null);
    }
  } else {
    for (const keys of scopesOf(draft).map((scope) => [...scope, section === "layouts" ? "layout" : "theme"])) {
      if (isOld(get(draft, keys))) draft = put(draft, keys, name);
    }
  }
  return draft;
}
