// Undo and redo. A step is made again, or taken back, on the draft as it is now, so a file that was loaded
// since loses nothing to the history, and the history nothing to the file.

/** @import { Table } from "./types.js" */
import { mergedByChoice } from "../dialogs/collisions.js";
import { toast } from "../words.js";
import { keysAfter, renamesOf, reversed, tablesOf, withRenames } from "./names.js";
import { history, state, update } from "./state.js";
import { equal, same } from "./tables.js";

const WAYS = /** @type {const} */ ({
  past: { other: "future", label: "Before", needless: "The file has undone that already. Redo makes it again." },
  future: { other: "past", label: "Mine", needless: "The file has that already." },
});

/** @param {"past" | "future"} way */
export async function travel(way) {
  const step = history[way].at(-1);
  if (!step) return;
  const [from, to] = way === "past" ? [step.after, step.before] : [step.before, step.after];
  const wanted = withRenames(to, [...reversed(renamesOf(from)), ...renamesOf(to)]);
  const [start, now] = [tablesOf(from), tablesOf(state.draft)];
  const merged = equal(start, now)
    ? { draft: wanted, followed: [], asked: false }
    : await mergedByChoice(start, wanted, now, WAYS[way].label);
  if (!merged) return;
  history[WAYS[way].other].push(...history[way].splice(-1));
  // What the last toast said may no longer be so.
  toast(!merged.asked && equal(now, tablesOf(merged.draft)) ? WAYS[way].needless : "");
  const draft = withRenames(merged.draft, [...renamesOf(state.draft), ...renamesOf(merged.draft)]);
  const scope = keysAfter(step.scope, [...(way === "future" ? renamesOf(wanted) : []), ...merged.followed]);
  update(same(scope, state.scope) ? { draft } : { draft, scope, host: null, selected: null });
}
