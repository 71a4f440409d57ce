// Applies the unsaved edits to a new version of the file, each by its key.
//
// An edit that the file has too, as on another branch, is no difference any more, yet it was never saved. So the
// draft lists it under `matched`, with the value that was there before.

/** @import { Keys, Rename, Table } from "./types.js" */
import { changesBetween, deleted, draftFrom, isMentioned, tablesOf } from "./names.js";
import { newKeys, renamed, respelled, unrenamed } from "./names.js";
import { applied, editsBetween, equal, get, has, isNamedTable, put, same, startsWith, tableAt } from "./tables.js";

const SETS = ["confirm", "groups"];

/**
 * @typedef {object} Conflict undefined stands for no value
 * @property {Keys} keys
 * @property {unknown} wanted
 * @property {unknown} inFile
 * @property {Rename} [rename] which the file is in the way of
 * @property {Keys[]} [mentions] these come back with a table that the file has lost, or no longer uses
 */

/**
 * @param {Table} seen the file that the draft was made from @param {Table} draft @param {Table} file
 * @param {(conflict: Conflict) => boolean} keepsMine
 * @returns {Table} the draft, as made from the new file
 */
export function reapplied(seen, draft, file, keepsMine) {
  const { renames, matched } = changesBetween(seen, draft);
  const mine = unrenamed(draft, renames);
  for (const { keys, value } of matched) {
    const [table, lists] = [keys.slice(0, -1), [get(mine, keys), get(seen, keys), value]];
    const isUntouched = equal(lists[0], lists[1], keys);
    if (lostTable(seen, mine, keys) || !(isUntouched || areSets(keys, ...lists))) continue;
    seen = put(seen, keys, isUntouched ? value : changedSet(...lists));
    if (!has(mine, table)) draft = put(draft, table, tableAt(draft, table)); // or it would count as deleted
  }
  const changes = changesBetween(file, merged(seen, draft, file, keepsMine));
  const wanted = unrenamed(tablesOf(draft), changes.renames);
  return draftFrom(file, { ...changes, matched: matchedEdits(seen, wanted, file) });
}

/** What would take my edits out of the file again. @param {Table} seen @param {Table} wanted @param {Table} file */
function matchedEdits(seen, wanted, file) {
  const edits = editsBetween(seen, wanted).flatMap(({ keys }) => {
    const added = lostTable(wanted, seen, keys);
    if (added && equal(get(wanted, added), get(file, added))) keys = added;
    const [was, mine, inFile] = [seen, wanted, file].map((each) => get(each, keys));
    if (equal(mine, inFile, keys)) return { keys, value: was ?? null };
    return areSets(keys, was, mine, inFile) ? { keys, value: changedSet(mine, was, inFile) } : [];
  });
  return edits.filter(({ keys, value }) => !same(value, get(file, keys) ?? null));
}

/** @type {typeof reapplied} */
function merged(seen, draft, file, keepsMine) {
  let [wanted, result] = [tablesOf(draft), file];
  if (equal(wanted, file)) return file;

  for (const rename of changesBetween(seen, draft).renames) {
    const [from, to] = [rename.keys, newKeys(rename)];
    const lost = lostTable(seen, result, from);
    const inFile = equal(get(seen, to), get(result, to), to) ? undefined : get(result, to);
    const isDone = lost && [get(seen, from), get(wanted, to)].some((table) => equal(table, inFile, to));
    if (!isDone && (lost || inFile) && !keepsMine({ keys: lost ?? from, wanted: get(wanted, to), inFile, rename })) {
      wanted = unrenamed(wanted, [rename]);
      continue;
    }
    if (!isDone) result = renamed(lost ? applied(result, editsToRestore(result, seen, lost)) : result, rename);
    seen = respelled(seen, rename);
  }

  // Whole tables come first, because their mentions go or stay with them.
  for (const { keys, value } of editsBetween(seen, wanted)) {
    const isUsedIn = (/** @type {Table} */ tables) => keys[0] === "layouts" && isMentioned(tables, keys.slice(0, 2));
    const wentUnused = [seen, wanted].every(isUsedIn) && !isUsedIn(result);
    const lost = value !== null && (wentUnused ? keys.slice(0, 2) : lostTable(seen, result, keys));
    const inFile = get(result, lost || keys);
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
      const lists = [get(without, keys), value, get(file, keys)];
      return { keys, value: areSets(keys, ...lists) ? changedSet(...lists) : value };
    });
}

/** An empty list is not one, because it takes away what is inherited. @param {Keys} keys @param {unknown[]} values */
function areSets(keys, ...values) {
  return SETS.includes(keys[keys.length - 1]) && !isNamedTable(keys) && !values.some((each) => same(each, []));
}

/** The file's items, with the page's changes. The order counts, as the last group wins. @param {unknown[]} values */
function changedSet(...values) {
  const [was, mine, inFile] = values.map((each) => [each ?? []].flat());
  const keepsOrder = same(was.filter((each) => mine.includes(each)), mine.filter((each) => was.includes(each)));
  const [items, others] = keepsOrder ? [[...inFile], mine] : [[...mine], inFile];
  for (const [at, other] of others.entries()) {
    const follower = items.findIndex((each) => others.includes(each, at));
    if (!items.includes(other)) items.splice(follower < 0 ? items.length : follower, 0, other);
  }
  const kept = items.filter((each) => !was.includes(each) || (mine.includes(each) && inFile.includes(each)));
  return kept.length ? kept : null;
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
