// Remembers the changes that have reached the file, by a save or because an editor made them too.
//
// The file may go back: an editor saves an older copy, or pastes a table that it had cut. Without this record,
// that would pass for a new change of the file's, and the user's would be gone without a word.

/** @import { Changes, Keys, Rename, Table } from "./types.js" */
import { keysAfter, newKeys, renamesOf, respelled, reversed, tablesOf, withRenames } from "./names.js";
import { applied, editsBetween, equal, get, has, same } from "./tables.js";

/**
 * The record, with what the new file has of this draft. Its edits lead back to the old values.
 * @param {Changes} landed @param {Table} base @param {Table} draft @param {Table} theirs
 * @param {{draft: Table, followed: Rename[]}} merged what has become of the draft
 * @returns {Changes}
 */
export function landedIn(landed, base, draft, theirs, merged) {
  const isPending = (/** @type {Rename} */ one) => renamesOf(merged.draft).some((each) => same(newKeys(each), newKeys(one)));
  const done = renamesOf(draft).filter((each) => !isPending(each) && has(merged.draft, newKeys(each)));
  const mine = reversed(renamesOf(draft).filter((each) => !done.includes(each))).reduce(respelled, tablesOf(draft));
  /** @param {Table} one */
  const agreesWith = (one) => (/** @type {{keys: Keys}} */ { keys }) => equal(get(one, keys), get(theirs, keys), keys);
  const standing = landed.edits.filter((each) => agreesWith(mine)(each) || agreesWith(base)(each));
  return {
    renames: [...landed.renames, ...done, ...merged.followed],
    edits: [...standing, ...editsBetween(mine, base).filter(agreesWith(mine))],
  };
}

/**
 * Where the new file has gone back, and the base and the draft in which those changes are pending again.
 * @param {Changes} landed @param {Table} base @param {Table} draft @param {Table} theirs
 */
export function takenBack(landed, base, draft, theirs) {
  const edits = landed.edits.filter(({ keys, value }) => {
    const [inFile, ...others] = [theirs, base, draft].map((each) => get(each, keys));
    return equal(inFile, value ?? undefined, keys) && !others.some((each) => equal(each, inFile, keys));
  });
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
