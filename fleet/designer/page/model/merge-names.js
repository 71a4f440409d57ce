// The first half of a merge: gives each table the same name in the base, the draft and the file.
//
// The draft lists its renames. The file's are guessed, and a name that it still has stands for the same table.

/** @import { Settle } from "./merge.js" */
/** @import { Keys, Rename, Table } from "./types.js" */
import { newKeys, respelled, withMentions } from "./names.js";
import { editsBetween, equal, get, has, isTable, put, same, scopesOf, tableAt } from "./tables.js";

/** @typedef {Record<"base" | "mine" | "theirs", Table>} Sides these functions replace its members */

// A table is known by its content, so those that others mention come first.
const SECTIONS = ["segments", "themes", "layouts", "groups", "hosts"];
// In the base, it makes the two sides collide.
const UNLIKE_BOTH = "unlike both";

/**
 * The rename as it is still to be made in the file, if it is.
 * @param {Sides} sides @param {Rename} rename one of the draft's @param {Settle} settle @returns {Rename[]}
 */
export function followMyRename(sides, rename, settle) {
  const { base, mine, theirs } = sides;
  if (!has(base, rename.keys)) return [];
  const [section, [old], now] = [rename.keys.slice(0, -1), rename.keys.slice(-1), newKeys(rename)];
  const inFile = has(theirs, rename.keys)
    ? old
    : renamesIn(section, base, theirs).find(({ keys }) => same(keys, rename.keys))?.name;
  const isTaken = has(theirs, now) && !equal(get(theirs, now), get(base, now), now);

  if (inFile === undefined || inFile === rename.name) {
    respell(sides, ["base", "theirs"], rename);
    if (!isTaken) sides.base = put(sides.base, now, UNLIKE_BOTH);
    return [];
  }
  if (isTaken || inFile !== old) {
    if (!has(mine, now) || has(mine, rename.keys)) {
      // The draft has built on this rename, so it cannot be taken back. It counts as a deletion and a new table.
      if (isTaken) sides.base = put(base, now, UNLIKE_BOTH);
      return [];
    }
    const naming = isTaken ? { replaces: tableAt(theirs, now) } : {};
    if (settle({ keys: rename.keys, base: old, mine: rename.name, theirs: inFile, naming }) === inFile) {
      respell(sides, ["mine"], { keys: now, name: old });
      return [];
    }
  }
  const toMake = { keys: [...section, inFile], name: rename.name };
  respell(sides, ["base"], rename);
  respell(sides, ["theirs"], toMake);
  return [toMake];
}

/** Those that the draft has gone along with. @param {Sides} sides */
export function followTheirRenames(sides) {
  const projects = scopesOf(sides.theirs).map((each) => [...each, "projects"]);
  const sections = [...SECTIONS.map((name) => [name]), ...projects];
  const followed = [];
  // Twice, since a table is also known by its mentions, and those may stand in one that was renamed too.
  for (const section of [...sections, ...sections]) {
    for (const rename of renamesIn(section, sides.base, sides.theirs)) {
      const now = newKeys(rename);
      if (has(sides.mine, now)) continue;
      respell(sides, ["base", "mine"], rename);
      // The rename is a guess, which must not delete a table that may be a new one.
      if (has(sides.mine, now)) followed.push(rename);
      else sides.base = put(sides.base, now, UNLIKE_BOTH);
    }
  }
  return followed;
}

/** @param {Sides} sides @param {(keyof Sides)[]} which @param {Rename} rename */
function respell(sides, which, rename) {
  for (const side of which) sides[side] = respelled(sides[side], rename);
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
