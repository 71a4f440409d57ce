// Remembers the changes that have reached the file, by a save or because an editor made them too.
//
// The file may go back: an editor saves an older copy, or pastes a table that it had cut. Without this record,
// that would pass for a new change of the file's, and the user's would be gone without a word.

/** @import { Edit, Rename, Table } from "./types.js" */
import { followTheirRenames } from "./merge-names.js";
import { keysAfter, newKeys, renamesOf, respelled, reversed, tablesOf, withRenames } from "./names.js";
import { applied, editsBetween, equal, get, has, same, startsWith } from "./tables.js";

/** @typedef {{renames: Rename[], edits: (Edit & {made: unknown})[]}} Landed each edit leads back from what was `made` */

/**
 * The record, with what the new file has of this draft.
 * @param {Landed} landed @param {Table} base @param {Table} draft @param {Table} theirs
 * @param {{draft: Table, followed: Rename[]}} merged what has become of the draft
 * @returns {Landed}
 */
export function landedIn(landed, base, draft, theirs, merged) {
  const isPending = (/** @type {Rename} */ one) => renamesOf(merged.draft).some((each) => same(newKeys(each), newKeys(one)));
  const done = renamesOf(draft).filter((each) => !isPending(each) && has(merged.draft, newKeys(each)));
  const mine = reversed(renamesOf(draft).filter((each) => !done.includes(each))).reduce(respelled, tablesOf(draft));
  /** @param {Table} old */
  const arrivedSince = (old) =>
    editsBetween(mine, old)
      .map((each) => ({ ...each, made: get(mine, each.keys) }))
      .filter(({ keys, value, made }) => equal(made, get(theirs, keys), keys) || overlap(value, made, get(theirs, keys)));
  const [notInFile, notInDraft] = [lostEdits(landed, base, mine, theirs), lostEdits(landed, draft, draft, merged.draft)];
  const standing = landed.edits.filter((each) => !notInFile.includes(each) || !notInDraft.includes(each));
  // An older copy may have a table that I renamed under either name, so its edits are kept under both.
  const underNewNames = [...after(standing, done), ...arrivedSince(done.reduce(respelled, base))].filter(({ keys }) =>
    done.some((each) => startsWith(keys, newKeys(each))),
  );
  return {
    renames: [...landed.renames, ...done, ...merged.followed],
    edits: after([...standing, ...arrivedSince(base), ...underNewNames], merged.followed),
  };
}

/** @param {Landed["edits"]} edits @param {Rename[]} renames */
function after(edits, renames) {
  return edits.map((each) => ({ ...each, keys: keysAfter(each.keys, renames) }));
}

/**
 * Where the new file has gone back, and the base and the draft in which those changes are pending again.
 * @param {Landed} landed @param {Table} base @param {Table} draft @param {Table} theirs
 */
export function takenBack(landed, base, draft, theirs) {
  const edits = lostEdits(landed, base, draft, theirs);
  const earlier = applied(base, edits);
  const renames = landed.renames.flatMap(({ keys }, at) => {
    const [name] = keysAfter(keys, landed.renames.slice(at)).slice(-1);
    return has(earlier, keys) && !has(base, keys) ? { keys, name } : [];
  });
  // A rename to a name that the file still has must wait for the draft's, which may free it.
  const waiting = renames.filter((each) => has(theirs, newKeys(each)));
  const ordered = [...renames.filter((each) => !waiting.includes(each)), ...renamesOf(draft), ...waiting];
  return { places: edits.map(({ keys }) => keys), base: earlier, draft: withRenames(draft, ordered) };
}

/**
 * Those whose change the file no longer has. The old value that is most like the file's comes last, so it wins.
 * @param {Landed} landed @param {Table} base @param {Table} draft @param {Table} theirs
 */
function lostEdits(landed, base, draft, theirs) {
  const file = withKnownNames(landed, base, theirs);
  /** @param {Landed["edits"][number]} edit */
  function isLost({ keys, value, made }) {
    const [table, inFile] = [keys.slice(0, -1), get(file, keys)];
    if (table.length > 1 && has(file, table) && !has(base, table)) return true; // a table that went is back
    if (value === null && inFile && landed.renames.some((each) => same(newKeys(each), keys))) return false; // the name stays
    if ([base, draft].some((each) => equal(get(each, keys), inFile, keys))) return false;
    return !stillHas(inFile, value, [made, get(base, keys)]);
  }
  const remoteness = (/** @type {Edit} */ { keys, value }) => distance(value, get(file, keys));
  return landed.edits.filter(isLost).reverse().sort((one, other) => remoteness(other) - remoteness(one));
}

/**
 * The file without its own renames, which may have been made in an older copy or in the latest.
 * @param {Landed} landed @param {Table} base @param {Table} theirs
 */
function withKnownNames({ edits }, base, theirs) {
  const isNew = (/** @type {Rename} */ { keys }) => !has(base, keys) && !edits.some((edit) => startsWith(edit.keys, keys));
  return [applied(base, edits.toReversed()), base].reduce(
    (file, old) => reversed(followTheirRenames({ base: old, mine: old, theirs: file })).filter(isNew).reduce(respelled, file),
    theirs,
  );
}

/**
 * Whether a value was built on a change. It was not if it lacks a word that came, has one that went, or is as like
 * the old value, as when a move is undone.
 * @param {unknown} value @param {unknown} old @param {unknown[]} changed as it was made, and as it was last seen
 */
function stillHas(value, old, changed) {
  if (value === undefined || changed.every((each) => each === undefined)) return false;
  const [now, was, ...mine] = [value, old, ...changed].map(wordsOf);
  /** @param {string} word */
  const isUndone = (word) => [now, was].every((one) => mine.every((other) => one.includes(word) !== other.includes(word)));
  return ![...now, ...mine[0]].some(isUndone) && changed.some((each) => distance(value, each) < distance(value, old));
}

/** Whether two changes to a list have a part in common. @param {unknown} old @param {unknown} one @param {unknown} other */
function overlap(old, one, other) {
  return [old, one, other].every(Array.isArray) && distance(one, other) < distance(old, one) + distance(old, other);
}

/** How many words, and pairs of neighbours, only one of them has. @param {unknown} one @param {unknown} other */
function distance(one, other) {
  const [ones, others] = [one, other].map(wordsOf).map((all) => all.flatMap((word, at) => [word, `${word} ${all[at + 1]}`]));
  return 2 * new Set([...ones, ...others]).size - new Set(ones).size - new Set(others).size;
}

/** Brackets and commas count, since they end a row. @param {unknown} value @returns {string[]} */
function wordsOf(value) {
  return JSON.stringify(value ?? undefined)?.match(/[[\]{},]|[^\s":[\]{},]+/g) ?? [];
}
