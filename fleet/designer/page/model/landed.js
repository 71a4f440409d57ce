// Remembers the changes that have reached the file, by a save or because an editor made them too.
//
// The file may go back: an editor saves an older copy, or pastes a table that it had cut. Without this record,
// that would pass for a new change of the file's, and the user's would be gone without a word.

/** @import { Edit, Rename, Table } from "./types.js" */
import { overlap, remoteness, undoes } from "./lineage.js";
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
      .filter(({ keys, value, made }) => equal(made, get(theirs, keys), keys) || overlap(keys, value, made, get(theirs, keys)));
  // An older copy may have a table that I renamed under either name, so its edits are kept under both.
  const underNewNames = [...after(landed.edits, done), ...arrivedSince(done.reduce(respelled, base))].filter(({ keys }) =>
    done.some((each) => startsWith(keys, newKeys(each))),
  );
  return {
    renames: [...landed.renames, ...done, ...merged.followed],
    edits: after([...landed.edits, ...arrivedSince(base), ...underNewNames], merged.followed),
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
    return undoes(keys, inFile, value ?? undefined, made, get(base, keys));
  }
  const far = (/** @type {Edit} */ { keys, value }) => remoteness(keys, value, get(file, keys), get(base, keys));
  return landed.edits.filter(isLost).reverse().sort((one, other) => far(other) - far(one));
}

/**
 * The file without its own renames, which may have been made in an older copy or in the latest.
 * @param {Landed} landed @param {Table} base @param {Table} theirs
 */
function withKnownNames({ edits }, base, theirs) {
  const isNew = (/** @type {Rename} */ { keys }) => !has(base, keys) && !edits.some((edit) => startsWith(edit.keys, keys));
  const oldest = applied(base, edits.toReversed());
  // An older copy lacks a table that I added, and may have one of its own in that place.
  const isSure = (/** @type {Rename} */ back) => has(oldest, newKeys(back)) || equal(get(base, newKeys(back)), get(theirs, back.keys));
  return [oldest, base].reduce((file, old) => {
    const renames = reversed(followTheirRenames({ base: old, mine: old, theirs: file }));
    return renames.filter(isNew).filter(isSure).reduce(respelled, file);
  }, theirs);
}
