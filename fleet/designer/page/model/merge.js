// Makes a draft's changes again on a file that someone else has changed.

/** @import { Keys, Rename, Table } from "./types.js" */
import { keysAfter, renamesOf, respelled, tablesOf, withMentions, withRenames } from "./names.js";
import { editsBetween, get, has, isOneValue, isTable, put, same, scopesOf, tableAt } from "./tables.js";

/**
 * @typedef {{keys: Keys, base: unknown, mine: unknown, theirs: unknown}} Collision undefined stands for no value
 * @typedef {(collision: Collision) => unknown} Settle gives one of its two values
 */

// A table is known by its content, so those that others mention come first.
const SECTIONS = ["segments", "themes", "layouts", "groups", "hosts"];
// In the base, it makes the two sides collide.
const UNLIKE_BOTH = "unlike both";

/**
 * @param {Table} base the file that the draft started from @param {Table} draft @param {Table} theirs
 * @param {Settle} settle
 * @returns {{draft: Table, followed: Rename[]}} `followed` are the renames that were made in the file
 */
export function merge(base, draft, theirs, settle) {
  // First give each table the same name in all three.
  let mine = tablesOf(draft);
  const [renames, followed] = /** @type {Rename[][]} */ ([[], []]);
  for (const rename of renamesOf(draft)) {
    if (!has(base, rename.keys)) continue;
    const now = keysAfter(rename.keys, [rename]);
    const stillThere = has(theirs, rename.keys);
    const possible = stillThere && same(get(theirs, now), get(base, now));
    base = respelled(base, rename);
    if (possible) {
      theirs = respelled(theirs, rename);
      renames.push(rename);
    } else if (stillThere || !has(theirs, now)) {
      base = put(base, now, UNLIKE_BOTH);
    }
  }
  // Twice, since a table is also known by its mentions, and those may stand in one that was renamed too.
  const sections = [...SECTIONS.map((name) => [name]), ...scopesOf(theirs).map((each) => [...each, "projects"])];
  for (const section of [...sections, ...sections]) {
    for (const rename of renamesIn(section, base, theirs)) {
      const now = keysAfter(rename.keys, [rename]);
      if (has(mine, now)) continue;
      [base, mine] = [respelled(base, rename), respelled(mine, rename)];
      // The rename is a guess, which must not delete a table that may be a new one.
      if (has(mine, now)) followed.push(rename);
      else base = put(base, now, UNLIKE_BOTH);
    }
  }
  const merged = /** @type {Table} */ (mergedValue(base, mine, theirs, [], settle));
  return { draft: withRenames(merged, renames), followed };
}

/**
 * A table that went was renamed if just one that came has taken over its content or its mentions, and no other's.
 * @param {Keys} section @param {Table} base @param {Table} theirs @returns {Rename[]}
 */
function renamesIn(section, base, theirs) {
  const [old, now] = [tableAt(base, section), tableAt(theirs, section)];
  const came = Object.keys(now).filter((name) => !has(old, [name]));
  /** @param {{went: string, name: string}} pair */
  function isLikely({ went, name }) {
    const mentions = editsBetween(base, withMentions(base, [...section, went], name));
    return alike(old[went], now[name]) || mentions.some(({ keys, value }) => same(get(theirs, keys), value));
  }
  const pairs = Object.keys(old)
    .filter((name) => !has(now, [name]))
    .flatMap((went) => came.map((name) => ({ went, name })).filter(isLikely));
  return pairs
    .filter((pair) => pairs.every((other) => other === pair || (other.went !== pair.went && other.name !== pair.name)))
    .map(({ went, name }) => ({ keys: [...section, went], name }));
}

/** Whether most of their keys have the same value. @param {unknown} one @param {unknown} other */
function alike(one, other) {
  if (!isTable(one) || !isTable(other)) return false;
  const keys = Object.keys({ ...one, ...other });
  return !keys.length || keys.filter((key) => same(one[key], other[key])).length > keys.length / 2;
}

/**
 * @param {unknown} base @param {unknown} mine @param {unknown} theirs @param {Keys} keys @param {Settle} settle
 * @returns {unknown}
 */
function mergedValue(base, mine, theirs, keys, settle) {
  /** @param {unknown} one @param {unknown} other */
  const equal = (one, other) => !editsBetween(one, other, keys).length;
  if (equal(base, mine) || equal(theirs, mine)) return theirs;
  if (equal(base, theirs)) return mine;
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
  if (breaksAMove([base, mine, theirs], outcomes)) return settle({ keys, base, mine, theirs });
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
