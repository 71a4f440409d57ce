// Makes a draft's changes again on a file that someone else has changed.

/** @import { Keys, Rename, Table } from "./types.js" */
import { followMyRename, followTheirRenames } from "./merge-names.js";
import { renamesOf, tablesOf, withRenames } from "./names.js";
import { equal, get, isOneValue, isTable, same } from "./tables.js";

/**
 * @typedef {object} Collision undefined stands for no value
 * @property {Keys} keys
 * @property {unknown} base
 * @property {unknown} mine
 * @property {unknown} theirs
 * @property {{replaces?: Table}} [naming] the values are names for the table; the file may have given mine to another
 *
 * @typedef {(collision: Collision) => unknown} Settle gives one of its two values
 */

/**
 * @param {Table} base the file that the draft started from @param {Table} draft @param {Table} theirs
 * @param {Settle} settle
 * @returns {{draft: Table, followed: Rename[]}} `followed` are the renames that were made in the file
 */
export function merge(base, draft, theirs, settle) {
  const sides = { base, mine: tablesOf(draft), theirs };
  const renames = renamesOf(draft).flatMap((rename) => followMyRename(sides, rename, settle));
  const followed = followTheirRenames(sides);
  const merged = /** @type {Table} */ (mergedValue(sides.base, sides.mine, sides.theirs, [], settle));
  return { draft: withRenames(merged, renames), followed };
}

/**
 * @param {unknown} base @param {unknown} mine @param {unknown} theirs @param {Keys} keys @param {Settle} settle
 * @returns {unknown}
 */
function mergedValue(base, mine, theirs, keys, settle) {
  if (equal(base, mine, keys) || equal(theirs, mine, keys)) return theirs;
  if (equal(base, theirs, keys)) return mine;
  if (Array.isArray(base) && Array.isArray(mine) && Array.isArray(theirs)) {
    return mergedList(base, mine, theirs, keys, settle);
  }
  // A section is no more than its tables, so it is never deleted itself.
  const tables = [base ?? {}, ...[mine, theirs].map((each) => (keys.length === 1 ? (each ?? {}) : each))];
  if (!tables.every(isTable) || isOneValue(keys)) return settle({ keys, base, mine, theirs });
  const entries = Object.keys({ ...tables[2], ...tables[1] }).map((name) => {
    const [was, my, their] = tables.map((table) => get(table, [name]));
    return [name, mergedValue(was, my, their, [...keys, name], settle)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/**
 * Item by item, in the order of whoever has changed the order.
 * @param {unknown[]} base @param {unknown[]} mine @param {unknown[]} theirs @param {Keys} keys @param {Settle} settle
 */
function mergedList(base, mine, theirs, keys, settle) {
  const [was, my, their] = [base, mine, theirs].map((list) => byIdentity(base, list));
  const inAll = [...was.keys()].filter((id) => my.has(id) && their.has(id));
  const [myOrder, theirOrder] = [my, their].map((items) => [...items.keys()].filter((id) => inAll.includes(id)));
  const iReordered = !same(myOrder, inAll);
  if (iReordered && !same(theirOrder, inAll) && !same(theirOrder, myOrder)) return settle({ keys, base, mine, theirs });
  const [order, others] = (iReordered ? [my, their] : [their, my]).map((items) => [...items.keys()]);
  let next = order.length;
  for (const id of others.reverse()) {
    if (order.includes(id)) next = order.indexOf(id);
    else order.splice(next, 0, id);
  }
  /** @param {number | string} id @param {Settle} choice */
  const item = (id, choice) => mergedValue(was.get(id), my.get(id), their.get(id), keys, choice);
  const outcomes = order.map((id) => [item(id, (each) => each.mine), item(id, (each) => each.theirs)]);
  if (keys.at(-1) === "rows" && breaksAMove([base, mine, theirs], outcomes)) return settle({ keys, base, mine, theirs });
  return order.flatMap((id) => item(id, settle) ?? []);
}

/**
 * A segment that moves changes two items, so a merge item by item may lose it, double it, or undo its removal.
 * @param {unknown[][]} lists the base, mine and theirs
 * @param {unknown[][]} outcomes for each item, what it becomes if mine wins, and if theirs does
 */
function breaksAMove(lists, outcomes) {
  const collides = outcomes.some(([one, other]) => !same(one, other));
  return [...wordsOf(lists.flat().join(" "))].some((word) => {
    const holds = (/** @type {unknown} */ item) => wordsOf(item).has(word);
    const [was, my, their] = lists.map((list) => list.filter(holds).length);
    const certain = outcomes.filter((both) => both.every(holds)).length;
    if (collides) return my && their && !certain;
    return my === was ? certain !== their : [was, my].includes(their) && certain !== my;
  });
}

/**
 * Each item under the index of the old one that it was: the one most like it, else the one in its place. A new
 * item is known by its text, so that one which both have added comes once.
 * @param {unknown[]} old @param {unknown[]} list @returns {Map<number | string, unknown>}
 */
function byIdentity(old, list) {
  const pairs = list
    .flatMap((item, at) => old.map((each, was) => ({ at, was, likeness: likeness(item, each) })))
    .filter(({ at, was, likeness }) => likeness || at === was)
    .sort((one, other) => other.likeness - one.likeness || Math.abs(one.at - one.was) - Math.abs(other.at - other.was));
  /** @type {number[]} */
  const sources = [];
  for (const { at, was } of pairs) if (!sources.includes(was)) sources[at] ??= was;
  const newId = (/** @type {number} */ at) => `${list[at]} ${list.slice(0, at).filter((each) => each === list[at]).length}`;
  return new Map(list.map((item, at) => [sources[at] ?? newId(at), item]));
}

/** @param {unknown} item */
function wordsOf(item) {
  return new Set(String(item ?? "").match(/[^\s>]+/g));
}

/** 1 for the same text, else less, by the words that they share. @param {unknown} one @param {unknown} other */
function likeness(one, other) {
  if (same(one, other)) return 1;
  const [ones, others] = [one, other].map(wordsOf);
  return [...ones].filter((word) => others.has(word)).length / (ones.size + others.size + 1);
}
