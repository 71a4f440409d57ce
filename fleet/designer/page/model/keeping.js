// Keeps the draft and its history in the browser.
//
// All tabs share one draft of an inventory. A tab stores it only when its user has changed it, and takes over
// what another tab has stored, so no tab can bring back older work.

/** @import { Changes, Keys, Table } from "./types.js" */
/** @import { Landed } from "./landed.js" */
/** @import { Step } from "./state.js" */
import { toast } from "../words.js";
import { draftFrom, renamesOf, tablesOf, withRenames } from "./names.js";
import { changeCount, history, state, subscribe, unsaved, update } from "./state.js";
import { applied, editsBetween } from "./tables.js";

// After that long, a file that goes back was meant to.
const LANDED_MILLISECONDS = 24 * 60 * 60 * 1000;

/**
 * @typedef {{before: Changes, after: Changes, scope: Keys}} KeptStep each draft as it differs from the one before
 *
 * @typedef {object} Context
 * @property {Table} document
 * @property {KeptStep[]} steps the past and then the future, in the order in which they were made
 * @property {number} undone
 * @property {Landed} landed
 * @property {number} time
 *
 * @typedef {Changes & {version: string} & Partial<Context>} Work
 */

const workKey = () => `fleet design ${state.file.path}`;
const outlookKey = () => `fleet design outlook ${state.file.path}`;

/** What this tab last stored or took over. */
let kept = { text: "", marks: marks() };
let keptOutlook = "";
let refused = false;

/** Takes over the stored work, with the version of the file that it started from. */
export function restore() {
  kept = { text: "", marks: marks() };
  // A tab's own outlook outlasts a reload. A new tab starts with the latest.
  const outlook = JSON.parse(read("sessionStorage", outlookKey()) || read("localStorage", outlookKey()) || "{}");
  update({ scope: outlook.scope ?? state.scope, terminal: { ...state.terminal, ...outlook.terminal } });
  takeOver();
  for (const event of ["storage", "focus"]) addEventListener(event, takeOver); // a frozen tab misses the first
}

export function keepFromNowOn() {
  subscribe(keepWork);
  subscribe(keepOutlook);
  addEventListener("beforeunload", (event) => refused && changeCount() && event.preventDefault());
}

function takeOver() {
  const text = read("localStorage", workKey());
  if (!text || text === kept.text) return;
  /** @type {Work} */
  const work = JSON.parse(text);
  const file = work.document ? { ...state.file, version: work.version, document: work.document } : state.file;
  const steps = unpacked(work.steps ?? [], file.document);
  history.past = steps.splice(0, steps.length - (work.undone ?? 0));
  history.future = steps.reverse();
  const isRecent = work.landed && Date.now() - (work.time ?? 0) < LANDED_MILLISECONDS;
  const landed = (isRecent && work.landed) || { renames: [], edits: [] };
  Object.assign(state, { file, draft: draftFrom(file.document, work), landed });
  kept = { text, marks: marks() };
  update({ fileChanged: false });
}

/** One of these is another object after any change to the work. */
function marks() {
  return [state.file, state.draft, history.past.at(-1)];
}

function keepWork() {
  if (marks().every((mark, at) => mark === kept.marks[at])) return;
  const { file, draft, landed } = state;
  const { version, document } = file;
  const steps = packed([...history.past, ...history.future.toReversed()], document);
  /** @type {Context} */
  const context = { document, steps, undone: history.future.length, landed, time: Date.now() };
  const text = JSON.stringify({ version, edits: unsaved().edits, renames: renamesOf(draft), ...context });
  refused = !write("localStorage", workKey(), text);
  kept = { text: refused ? kept.text : text, marks: marks() };
  if (refused) toast("This browser will not store your changes, so a reload would lose them.");
}

/** Every step is stored after every change. @type {WeakMap<Step, [Table, KeptStep]>} */
const alreadyPacked = new WeakMap();

/** @param {Step[]} steps @param {Table} document @returns {KeptStep[]} */
function packed(steps, document) {
  /** @param {Table} old @param {Table} draft */
  const since = (old, draft) => ({ renames: renamesOf(draft), edits: editsBetween(tablesOf(old), tablesOf(draft)) });
  return steps.map((step, at) => {
    const last = steps[at - 1]?.after ?? document;
    const [follows, known] = alreadyPacked.get(step) ?? [];
    if (known && follows === last) return known;
    const made = { before: since(last, step.before), after: since(step.before, step.after), scope: step.scope };
    alreadyPacked.set(step, [last, made]);
    return made;
  });
}

/** @param {KeptStep[]} steps @param {Table} document @returns {Step[]} */
function unpacked(steps, document) {
  let draft = document;
  const next = (/** @type {Changes} */ { edits, renames }) => (draft = withRenames(applied(draft, edits), renames));
  return steps.map(({ before, after, scope }) => ({ before: next(before), after: next(after), scope }));
}

function keepOutlook() {
  const { width, light, scenario } = state.terminal;
  const text = JSON.stringify({ scope: state.scope, terminal: { width, light, scenario } });
  if (text === keptOutlook) return;
  keptOutlook = text;
  write("sessionStorage", outlookKey(), text);
  write("localStorage", outlookKey(), text);
}

/** Empty where storage is switched off. @param {"localStorage" | "sessionStorage"} storage @param {string} key */
function read(storage, key) {
  try {
    return window[storage].getItem(key) ?? "";
  } catch {
    return "";
  }
}

/** @param {"localStorage" | "sessionStorage"} storage @param {string} key @param {string} text */
function write(storage, key, text) {
  try {
    window[storage].setItem(key, text);
    return true;
  } catch {
    return false;
  }
}
