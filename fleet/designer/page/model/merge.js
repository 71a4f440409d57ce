// Makes a draft's changes again on a file that someone else has changed.

/** @import { Keys, Rename, Table } from "./types.js" */
import { keysAfter, renamesOf, respelled, tablesOf, withMentions, withRenames } from "./names.js";
import { editsBetween, get, has, isOneValue, isTable, put, same, scopesOf, tableAt } from "./tables.js";

/**
 * @typedef {{keys: Keys, mine: unknown, theirs: unknown}} Collision undefined stands for what was deleted
 * @typedef {(collision: Collision) => unknown} Settle gives one of its two values
 */

// A table is known by its content, so those that others mention come first.
const SECTIONS = ["segments", "themes", "layouts", "groups", "hosts"];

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
      base = put(base, now, "unlike both, so that they collide");
    }
  }
  for (const section of [...SECTIONS.map((name) => [name]), ...scopesOf(theirs).map((each) => [...each, "projects"])]) {
    for (const rename of renamesIn(section, base, theirs)) {
      if (has(mine, keysAfter(rename.keys, [rename]))) continue;
      [base, mine] = [respelled(base, rename), respelled(mine, rename)];
      followed.push(rename);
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
  if (!tables.every(isTable) || isOneValue(keys)) return settle({ keys, mine, theirs });
  const entries = Object.keys({ ...tables[2], ...tables[1] }).map((name) => {
    const [was, my, their] = tables.map((table) => get(table, [name]));
    return [name, mergedValue(was, my, their, [...keys, name], settle)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** @param {unknown[]} base @param {unknown[]} mine @param {unknown[]} theirs @param {Keys} keys @param {Settle} settle */
function mergedList(base, mine, theirs, keys, settle) {
  const [my, their] = [fates(base, mine), fates(base, theirs)];
  return my.flatMap(({ before, now }, index) => [
    ...new Set([...their[index].before, ...before]),
    mergedValue(base[index], now, their[index].now, keys, settle) ?? [],
  ].flat());
}

/**
 * For each item of the old list, and then for its end: what was put before it, and what it has become.
 * @param {unknown[]} old @param {unknown[]} list
 */
function fates(old, list) {
  /** @type {{before: unknown[], now: unknown}[]} */
  const result = [];
  let next = 0;
  for (let index = 0; index <= old.length; index++) {
    const found = index < old.length ? list.indexOf(old[index], next) : list.length;
    if (found < 0) continue;
    const fresh = list.slice(next, found);
    while (result.length < index) result.push({ before: [], now: fresh.shift() });
    result.push({ before: fresh, now: old[index] });
    next = found + 1;
  }
  return result;
}
