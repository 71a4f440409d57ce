// Keeps the draft and its history in the browser.
//
// All tabs share one draft of an inventory. A tab stores it only when its user has changed it, and takes over
// what another tab has stored, so no tab can bring back older work.

/** @import { Changes, Keys, Table } from "./types.js" */
/** @import { Step } from "./state.js" */
import { toast } from "../words.js";
import { draftFrom } from "./names.js";
import { changeCount, history, state, subscribe, unsaved, update } from "./state.js";

/**
 * @typedef {Changes & {scope: Keys}} KeptStep
 * @typedef {Changes & {version: string, document?: Table, past?: KeptStep[], future?: KeptStep[]}} Work
 */

const workKey = () => `fleet design ${state.file.path}`;
const outlookKey = () => `fleet design outlook ${state.file.path}`;

/** What this tab last stored or took over. */
let kept = { text: "", file: state.file, draft: state.draft };
let keptOutlook = "";
let refused = false;

/** Takes over the stored work, with the version of the file that it started from. */
export function restore() {
  kept = { text: "", file: state.file, draft: state.draft };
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
  for (const way of /** @type {const} */ (["past", "future"])) {
    history[way] = (work[way] ?? []).map((step) => ({ draft: draftFrom(file.document, step), scope: step.scope }));
  }
  kept = { text, file, draft: draftFrom(file.document, work) };
  update({ file, draft: kept.draft, fileChanged: false });
}

function keepWork() {
  const { file, draft } = state;
  if (file === kept.file && draft === kept.draft) return;
  /** @param {Step[]} steps */
  const changes = (steps) => steps.map((step) => ({ ...unsaved(step.draft), scope: step.scope }));
  const { version, document } = file;
  const steps = { past: changes(history.past), future: changes(history.future) };
  const text = JSON.stringify({ version, document, ...unsaved(), ...steps });
  refused = !write("localStorage", workKey(), text);
  kept = { text: refused ? kept.text : text, file, draft };
  if (refused) toast("This browser will not store your changes, so a reload would lose them.");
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
