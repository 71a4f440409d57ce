// All that the page knows, and the history of the draft.

/** @import { Catalogue, Changes, InventoryFile, Keys, Mistake, Table, View } from "./types.js" */
/** @import { Mark, Side } from "./rows.js" */
import { changesBetween, draftFrom } from "./names.js";
import { equal, get, has, put, same } from "./tables.js";

const MOST_UNDO_STEPS = 100;

/**
 * @typedef {{draft: Table, scope: Keys}} Step what Undo or Redo goes to, and where the change was made
 *
 * @typedef {object} Terminal
 * @property {number} width
 * @property {boolean} light
 * @property {string} scenario
 * @property {string | null} payload a pasted one, which replaces the scenario
 */

/** Columns that can be read in this window, up to a usual terminal's. */
function fittingWidth() {
  const pixels = document.getElementById("board")?.clientWidth ?? 0;
  return Math.min(100, Math.max(50, 10 * Math.floor(pixels / 80)));
}

// No part is drawn before openSession has filled in the first three.
export const state = {
  catalogue: /** @type {Catalogue} */ ({}),
  file: /** @type {InventoryFile} */ ({}),
  view: /** @type {View} */ ({}),
  /** The file's tables, with the unsaved changes and a list of the renames. @type {Table} */
  draft: {},
  past: /** @type {Step[]} */ ([]),
  future: /** @type {Step[]} */ ([]),
  /** The table that is being designed. @type {Keys} */
  scope: ["defaults"],
  /** Which of the scope's hosts to preview. @type {string | null} */
  host: null,
  /** @type {Terminal} */
  terminal: { width: fittingWidth(), light: false, scenario: "working", payload: null },
  /** The segment whose options are open. @type {Mark | null} */
  selected: null,
  /** Where the palette adds to. @type {Side} */
  target: { row: 0, side: 0 },
  /** The shared tables that the user has agreed to change, each with its scope. @type {string[]} */
  agreed: [],
  waiting: false, // for a newer view
  serverGone: false,
  /** Why the file on disk cannot be followed. @type {Mistake[]} */
  fileMistakes: [],
};

/** @type {(() => void)[]} */
const subscribers = [];
let typingIn = "";
let lastTyped = state.draft; // an undo, a save or another tab ends the typing too

/** Calls it now, and after every update. @param {() => void} subscriber */
export function subscribe(subscriber) {
  subscribers.push(subscriber);
  subscriber();
}

/** @param {Partial<typeof state>} changes */
export function update(changes) {
  Object.assign(state, changes);
  for (const subscriber of subscribers) subscriber();
}

/** @param {Partial<Terminal>} changes */
export function setTerminal(changes) {
  update({ terminal: { ...state.terminal, ...changes } });
}

/** @param {Keys} scope @param {string | null} host */
export function goTo(scope, host = null) {
  typingIn = "";
  update({ scope, host, selected: null, target: { row: 0, side: 0 } });
}

/**
 * One step of undo. Changes in a row with the same `field` are typing, and make one step together.
 * @param {Table} draft
 * @param {Partial<typeof state> & {field?: string}} more
 */
export function change(draft, { field = "", ...more } = {}) {
  if (!equal(state.draft, draft)) {
    const goesOn = field && field === typingIn && state.draft === lastTyped;
    if (!goesOn) state.past = [...state.past, { draft: state.draft, scope: state.scope }].slice(-MOST_UNDO_STEPS);
    state.future = [];
    typingIn = field;
  }
  if (typingIn === field) lastTyped = draft;
  update({ ...more, draft });
}

/** Undo, or redo. @param {"past" | "future"} way */
export function travel(way) {
  const step = state[way].pop();
  if (!step) return;
  const { draft, scope } = step;
  // After a change that adds or renames the scope, only the current one exists.
  const back = has(state.draft, scope) || scope.length === 1 ? scope : state.scope;
  state[way === "past" ? "future" : "past"].push({ draft: state.draft, scope: back });
  update(same(scope, state.scope) ? { draft } : { draft, scope, host: null, selected: null });
}

/**
 * The draft with this value. One that would hold anyway is not written, unless the file has the key already; and
 * emptying a field takes even that key away.
 * @param {Table} draft @param {Keys} keys @param {unknown} value @param {unknown} fallback
 */
export function withValue(draft, keys, value, fallback) {
  const saved = savedValue(keys);
  const emptied = String(value) === "" && !same(saved, value);
  return put(draft, keys, same(value, fallback) && (saved === undefined || emptied) ? null : value);
}

/** What the file has there. @param {Keys} keys as the draft names them */
export function savedValue(keys) {
  return get(draftFrom(state.file.document, { ...unsaved(), edits: [] }), keys);
}

/** Many parts ask after every update. A new version of the file makes new drafts. @type {WeakMap<Table, Changes>} */
const knownChanges = new WeakMap();

export function unsaved(draft = state.draft) {
  const changes = knownChanges.get(draft) ?? changesBetween(state.file.document, draft);
  knownChanges.set(draft, changes);
  return changes;
}

export function changeCount() {
  return unsaved().renames.length + unsaved().edits.length;
}

/** Whether the table is the scope's to change: nobody else uses it, or the user has agreed. */
export function mayChange(/** @type {Keys} */ table, /** @type {{count: number} | undefined} */ sharers) {
  return !sharers?.count || state.agreed.includes(JSON.stringify([state.view.scope, table]));
}

/** @param {Keys} table */
export function agreeToChange(table) {
  update({ agreed: [...state.agreed, JSON.stringify([state.view.scope, table])] });
}
