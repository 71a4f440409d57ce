// The inventory as nested tables. A change makes a new one, so that the old one can be gone back to.

/** @import { Edit, Keys, Table } from "./types.js" */

/** @param {unknown} value @returns {value is Table} */
export function isTable(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {unknown} one @param {unknown} other */
export function same(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** As `same`, in any order of keys. @param {unknown} one @param {unknown} other @param {Keys} keys where they stand */
export function equal(one, other, keys = []) {
  return !editsBetween(one, other, keys).length;
}

/** @param {Keys} keys @param {Keys} start */
export function startsWith(keys, start) {
  return start.every((key, index) => keys[index] === key);
}

/** @param {unknown} table @param {Keys} keys @returns {unknown} */
export function get(table, keys) {
  return keys.reduce((inner, key) => (isTable(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), table);
}

/** @param {Table} table @param {Keys} keys */
export function has(table, keys) {
  return get(table, keys) !== undefined;
}

/** @param {Table} table @param {Keys} keys @returns {Table} */
export function tableAt(table, keys) {
  const found = get(table, keys);
  return isTable(found) ? found : {};
}

/** @param {Table} table @param {Keys} keys @param {unknown} value null deletes @returns {Table} */
export function put(table, [key, ...rest], value) {
  if (value === null && get(table, [key, ...rest]) === undefined) return table;
  const changed = { ...table, [key]: rest.length ? put(tableAt(table, [key]), rest, value) : value };
  if (changed[key] === null) delete changed[key];
  return changed;
}

/** @param {Table} table @param {Edit[]} edits */
export function applied(table, edits) {
  return edits.reduce((result, { keys, value }) => put(result, keys, value), table);
}

/**
 * The edits that lead from one to the other: one for each value, so that they touch nothing else in the file.
 * @param {unknown} old @param {unknown} now @param {Keys} keys @returns {Edit[]}
 */
export function editsBetween(old, now, keys = []) {
  if (old === now) return [];
  // A section is emptied table by table, which spares any that another writer has added to it.
  if (now === undefined && keys.length === 1) now = {};
  const before = old ?? {};
  // A `wrap` is one value, even where it is written as a table.
  if (!isTable(before) || !isTable(now) || (keys.at(-1) === "wrap" && !isNamedTable(keys))) {
    return same(old, now) ? [] : [{ keys, value: now ?? null }];
  }
  const names = [...new Set([...Object.keys(before), ...Object.keys(now)])];
  const edits = names.flatMap((name) => editsBetween(get(before, [name]), get(now, [name]), [...keys, name]));
  const needsNoKey = isNamedTable(keys) && ["defaults", "groups", "hosts"].includes(keys[0]);
  return !edits.length && old === undefined && needsNoKey ? [{ keys, value: {} }] : edits;
}

/** A host, a group, a project, a layout, a segment or a theme. @param {Keys} keys */
export function isNamedTable(keys) {
  const depth = keys[0] === "defaults" ? 1 : 2;
  return keys[depth] === "projects" ? keys.length === depth + 2 : depth === 2 && keys.length === 2;
}

/** An inventory may spell a name in any case. @param {unknown} written @param {string[]} names */
export function meant(written, names) {
  return names.includes(String(written)) ? String(written) : String(written).trim().toLowerCase();
}

/** @param {string} wanted @param {string[]} taken */
export function freeName(wanted, taken) {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}${number}`;
  return name;
}

/** Every table that can set a look: the defaults, groups and hosts, each before its projects. @param {Table} draft */
export function scopesOf(draft) {
  const named = ["groups", "hosts"].flatMap((section) =>
    Object.keys(tableAt(draft, [section])).map((name) => [section, name]),
  );
  return [["defaults"], ...named].flatMap((scope) => [
    scope,
    ...Object.keys(tableAt(draft, [...scope, "projects"])).map((path) => [...scope, "projects", path]),
  ]);
}
