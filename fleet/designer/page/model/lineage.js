// Guesses from their words how the versions of one value descend from each other. In doubt, a change counts as
// undone, which costs only a question.

import { equal } from "./tables.js";

// One row or item ends, or a row's left side does.
const BOUNDS = [",", ">"];
// It outweighs any distance.
const MISSING_WORD = 1e6;

/**
 * Whether the file's value takes back any part of a change that was still there when the page last saw it.
 * @param {unknown} value @param {unknown} old @param {unknown} made @param {unknown} lastSeen
 */
export function undoes(value, old, made, lastSeen) {
  if (equal(value, old)) return true;
  if (typeof made !== "object") return equal(made, lastSeen);
  const versions = [value, old, made, lastSeen].map(wordsOf);
  const words = [...new Set(versions.flat())].filter((word) => !BOUNDS.includes(word));
  const countsOf = (/** @type {string} */ word) => versions.map((all) => all.filter((each) => each === word).length);
  const wentBack = words.map(countsOf).some(([now, was, ...mine]) => mine.every((count) => (now - count) * (was - count) > 0));
  const constant = words.filter((word) => new Set(countsOf(word)).size === 1);
  const [now, was, ...mine] = versions.map((all) => orderOf(constant, all));
  return wentBack || mine.every((order) => order !== was && order !== now);
}

/** Whether two changes to a list have a part in common. @param {unknown} old @param {unknown} one @param {unknown} other */
export function overlap(old, one, other) {
  return [old, one, other].every(Array.isArray) && distance(one, other) < distance(old, one) + distance(old, other);
}

/**
 * How unlikely it is that the value was made from the old one. A wanted word that it lacks weighs most, since a
 * merge would take that for a removal.
 * @param {unknown} old @param {unknown} value @param {unknown} wanted
 */
export function remoteness(old, value, wanted) {
  const [was, now, mine] = [old, value, wanted].map(wordsOf);
  return was.filter((word) => mine.includes(word) && !now.includes(word)).length * MISSING_WORD + distance(old, value);
}

/** Where just these words stand. @param {string[]} chosen @param {string[]} all */
function orderOf(chosen, all) {
  const items = all.filter((word) => [...chosen, ...BOUNDS].includes(word)).join(" ").split(",");
  return items.map((item) => item.replace(/^ +|[ >]+$/g, "")).filter(Boolean).join();
}

/** How many words, and pairs of neighbours, only one of them has. @param {unknown} one @param {unknown} other */
function distance(one, other) {
  const [ones, others] = [one, other].map(wordsOf).map((all) => all.flatMap((word, at) => [word, `${word} ${all[at + 1]}`]));
  return 2 * new Set([...ones, ...others]).size - new Set(ones).size - new Set(others).size;
}

/** A brace is a word, so that an empty table has one. @param {unknown} value @returns {string[]} */
function wordsOf(value) {
  return JSON.stringify(value ?? undefined)?.match(/[{,>]|[^\s":[\]{},>]+/g) ?? [];
}
