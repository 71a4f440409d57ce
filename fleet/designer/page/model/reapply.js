// Applies the unsaved edits to a new version of the file, each by its key.

/** @import { Keys, Rename, Table } from "./types.js" */
import { changesBetween, deleted, isMentioned, newKeys, renamed, respelled, tablesOf } from "./names.js";
import { applied, editsBetween, equal, get, has, isNamedTable, put, same, startsWith, tableAt } from "./tables.js";

const SETS = ["confirm", "groups"];

/**
 * @typedef {object} Conflict undefined stands for no value
 * @property {Keys} keys
 * @property {unknown} wanted
 * @property {unknown} inFile
 * @property {Rename} [rename] which the file is in the way of
 * @property {Keys[]} [mentions] these come back with a table that the file has lost
 */

/**
 * @param {Table} seen the file that the draft was made from @param {Table} draft @param {Table} file
 * @param {(conflict: Conflict) => boolean} keepsMine
 * @returns {Table} the draft, as made from the new file
 */
export function reapplied(seen, draft, file, keepsMine) {
  let [wanted, result] = [tablesOf(draft), file];
  if (equal(wanted, file)) return file;

  for (const rename of changesBetween(seen, draft).renames) {
    const [from, to] = [rename.keys, newKeys(rename)];
    const lost = lostTable(seen, result, from);
    const inFile = equal(get(seen, to), get(result, to), to) ? undefined : get(result, to);
    const isDone = lost && [get(seen, from), get(wanted, to)].some((table) => equal(table, inFile, to));
    if (!isDone && (lost || inFile) && !keepsMine({ keys: lost ?? from, wanted: get(wanted, to), inFile, rename })) {
      wanted = respelled(wanted, { keys: to, name: from[from.length - 1] });
      continue;
    }
    if (!isDone) result = renamed(lost ? applied(result, editsToRestore(result, seen, lost)) : result, rename);
    seen = respelled(seen, rename);
  }

  // Whole tables come first, because their mentions go or stay with them.
  for (const { keys, value } of editsBetween(seen, wanted)) {
    const lost = value !== null && lostTable(seen, result, keys);
    const inFile = get(result, keys);
    if (lost) {
      const edits = editsToRestore(result, seen, lost);
      const mentions = edits.map((each) => each.keys).filter((each) => !startsWith(each, lost));
      if (keepsMine({ keys: lost, wanted: get(wanted, lost), inFile, mentions })) result = applied(result, edits);
      else wanted = put(wanted, lost, get(seen, lost));
    } else if (value === null && isNamedTable(keys) && inFile && !equal(get(seen, keys), inFile)) {
      seen = keepsMine({ keys, wanted: undefined, inFile }) ? put(seen, keys, inFile) : deleted(seen, keys);
    }
  }

  for (const { keys, value } of editsBetween(seen, wanted)) {
    const [was, mine, inFile] = [seen, wanted, result].map((each) => get(each, keys));
    if (equal(mine, inFile, keys) || (same(value, {}) && inFile)) continue;
    if (equal(was, inFile, keys)) result = put(result, keys, value);
    else if (areSets(keys, was, mine, inFile)) result = put(result, keys, changedSet(was, mine, inFile));
    else if (keepsMine({ keys, wanted: mine, inFile })) result = put(result, keys, value);
  }
  return withoutLeftovers(result, wanted, file);
}

/** Whether the file has every edit of the draft. @param {Table} file @param {Table} seen @param {Table} draft */
export function hasEveryEdit(file, seen, draft) {
  return equal(file, reapplied(seen, draft, file, () => true));
}

/** The table around these keys that the file lacks. @param {Table} seen @param {Table} file @param {Keys} keys */
function lostTable(seen, file, keys) {
  const tables = keys.map((_, at) => keys.slice(0, at + 1)).filter(isNamedTable);
  return tables.find((each) => has(seen, each) && !has(file, each));
}

/** For a lost table and its mentions. @param {Table} file @param {Table} seen @param {Keys} table */
function editsToRestore(file, seen, table) {
  const without = deleted(seen, table);
  return editsBetween(without, seen)
    .filter(({ keys }) => startsWith(keys, table) || has(file, keys.slice(0, -1)))
    .map(({ keys, value }) => {
      const lists = /** @type {const} */ ([get(without, keys), value, get(file, keys)]);
      return { keys, value: areSets(keys, ...lists) ? changedSet(...lists) : value };
    });
}

/** An empty list is not one, because it takes away what is inherited. @param {Keys} keys @param {unknown[]} values */
function areSets(keys, ...values) {
  return SETS.includes(keys[keys.length - 1]) && !isNamedTable(keys) && !values.some((each) => same(each, []));
}

/** The file's items, with those that the page added and without those that it removed. @param {unknown[]} values */
function changedSet(...values) {
  const [was, mine, inFile] = values.map((each) => [each ?? []].flat());
  const items = [...new Set([...inFile, ...mine])].filter(
    (each) => !was.includes(each) || (mine.includes(each) && inFile.includes(each)),
  );
  return items.length ? items : null;
}

/**
 * A layout or a second instance that the page made goes with its last mention.
 * @param {Table} result @param {Table} wanted @param {Table} file
 */
function withoutLeftovers(result, wanted, file) {
  for (const section of ["layouts", "segments"]) {
    for (const table of Object.keys(tableAt(result, [section])).map((name) => [section, name])) {
      const isCopy = !has(file, table) && (section === "layouts" || has(result, [...table, "use"]));
      if (isCopy && isMentioned(wanted, table) && !isMentioned(result, table)) result = put(result, table, null);
    }
  }
  return result;
}
