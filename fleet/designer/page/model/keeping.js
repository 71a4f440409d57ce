// Keeps the unsaved edits and their history in the browser.
//
// All tabs share one draft of an inventory. A tab stores it only when it has changed there, and takes over what
// another tab has stored, so no tab can bring back older work.

/** @import { Step } from "./state.js" */
/** @import { Changes, Keys } from "./types.js" */
import { toast } from "../words.js";
import { draftFrom } from "./names.js";
import { changeCount, state, subscribe, unsaved, update } from "./state.js";

const workKey = () => `fleet design ${state.file.path}`;
const outlookKey = () => `fleet design outlook ${state.file.path}`;

/** What this tab last stored or took over. */
let kept = { text: "", file: state.file, draft: state.draft };
let refused = false;

/** Takes over the stored work, with the version of the file that it started from. */
export function restore() {
  kept = { text: "", file: state.file, draft: state.draft };
  const outlook = JSON.parse(stored(() => sessionStorage.getItem(outlookKey())) || "{}");
  update({ scope: outlook.scope ?? state.scope, terminal: { ...state.terminal, ...outlook.terminal } });
  takeOver();
  for (const event of ["storage", "focus"]) addEventListener(event, takeOver); // a frozen tab misses the first
}

export function keepFromNowOn() {
  subscribe(keepWork);
  subscribe(keepOutlook);
  addEventListener("beforeunload", (event) => refused && changeCount() && event.preventDefault());
}

export function takeOver() {
  const text = stored(() => localStorage.getItem(workKey()));
  if (!text || text === kept.text) return;
  const { version, document = state.file.document, past = [], future = [], ...changes } = JSON.parse(text);
  /** @param {Changes & {scope: Keys}} step */
  const unpacked = (step) => ({ draft: draftFrom(document, step), scope: step.scope });
  kept = { text, file: { ...state.file, version, document }, draft: draftFrom(document, changes) };
  update({ file: kept.file, draft: kept.draft, past: past.map(unpacked), future: future.map(unpacked) });
}

function keepWork() {
  const { file, draft } = state;
  if (file === kept.file && draft === kept.draft) return;
  /** @param {Step} step */
  const packed = (step) => ({ ...unsaved(step.draft), scope: step.scope });
  const history = { past: state.past.map(packed), future: state.future.map(packed) };
  const text = JSON.stringify({ version: file.version, document: file.document, ...unsaved(), ...history });
  refused = stored(() => localStorage.setItem(workKey(), text)) === false;
  kept = { text: refused ? kept.text : text, file, draft };
  if (refused && changeCount()) toast("This browser will not store your changes, so a reload would lose them.");
}

/** What this tab looks at, for after a reload. */
function keepOutlook() {
  const { width, light, scenario } = state.terminal;
  const text = JSON.stringify({ scope: state.scope, terminal: { width, light, scenario } });
  stored(() => sessionStorage.setItem(outlookKey(), text));
}

/** False where storage is full or switched off. @template Result @param {() => Result} use */
function stored(use) {
  try {
    return use();
  } catch {
    return false;
  }
}
