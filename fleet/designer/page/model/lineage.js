// Guesses from their words how the versions of one value descend from each other. In doubt, a change counts as
// undone, which costs only a question.

/** @import { Keys } from "./types.js" */
import { equal, isTable } from "./tables.js";

// A row ends, or its left side does.
const BOUNDS = ["\n", ">"];
// It outweighs any distance.
const MISSING_WORD = 1e6;

/**
 * Whether the file's value takes back any part of a change that was still there when the page last saw it.
 * @param {Keys} keys @param {unknown} value @param {unknown} old @param {unknown} made @param {unknown} lastSeen
 */
export function undoes(keys, value, old, made, lastSeen) {
  if (equal(value, old)) return true;
  if (typeof made !== "object") return equal(made, lastSeen);
  const versions = wordsOfEach(keys, old, value, made, lastSeen);
  const words = [...new Set(versions.flat())].filter((word) => !BOUNDS.includes(word));
  const countsOf = (/** @type {string} */ word) => versions.map((all) => all.filter((each) => each === word).length);
  const wentBack = words.map(countsOf).some(([was, now, ...mine]) => mine.every((count) => (now - count) * (was - count) > 0));
  const kept = words.filter((word) => new Set(countsOf(word).slice(1)).size === 1 && versions[1].includes(word));
  const [was, now, ...mine] = versions.map((all) => orderOf(kept, all));
  return wentBack || mine.every((order) => order !== was && order !== now);
}

/**
 * Whether two changes to a list have a part in common.
 * @param {Keys} keys @param {unknown[]} lists the old one, and both new ones
 */
export function overlap(keys, ...lists) {
  const [old, one, other] = wordsOfEach(keys, ...lists);
  return lists.every(Array.isArray) && distance(one, other) < distance(old, one) + distance(old, other);
}

/**
 * How unlikely it is that the value was made from the old one. A wanted word that it lacks weighs most, since a
 * merge would take that for a removal.
 * @param {Keys} keys @param {unknown} old @param {unknown} value @param {unknown} wanted
 */
export function remoteness(keys, old, value, wanted) {
  const [was, now, mine] = wordsOfEach(keys, old, value, wanted);
  return was.filter((word) => mine.includes(word) && !now.includes(word)).length * MISSING_WORD + distance(was, now);
}

/** Where just these words stand. @param {string[]} chosen @param {string[]} all */
function orderOf(chosen, all) {
  const rows = all.filter((word) => chosen.includes(word) || BOUNDS.includes(word)).join(" ").split("\n");
  return rows.map((row) => row.replace(/^ +|[ >]+$/g, "")).filter(Boolean).join("\n");
}

/** How many words, and pairs of neighbours, only one of them has. @param {string[][]} both */
function distance(...both) {
  const [ones, others] = both.map((all) => all.flatMap((word, at) => [word, `${word} ${all[at + 1]}`]));
  return 2 * new Set([...ones, ...others]).size - new Set(ones).size - new Set(others).size;
}

/** @param {Keys} keys @param {unknown[]} values */
function wordsOfEach(keys, ...values) {
  return values.map((value) => wordsOf(keys.at(-1), value));
}

/**
 * A row's segments are words. Any other text is one word, since a rule that is spelled otherwise is another rule.
 * @param {string | undefined} key @param {unknown} value @returns {string[]}
 */
function wordsOf(key, value) {
  if (isTable(value)) return ["a table", ...Object.keys(value).sort().flatMap((name) => [name, ...wordsOf(name, value[name])])];
  const items = [value ?? []].flat();
  return key === "rows" ? (items.join("\n").match(/[\n>]|[^\s>]+/g) ?? []) : items.map((each) => JSON.stringify(each));
}
