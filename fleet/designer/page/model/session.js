// Loads the inventory, follows the file as it changes, and keeps the view up to date.

/** @import { Conflict } from "./reapply.js" */
/** @import { InventoryFile } from "./types.js" */
import { askAbout } from "../dialogs/conflicts.js";
import { counted, toast } from "../words.js";
import { keepFromNowOn, restore, takeOver } from "./keeping.js";
import { reapplied } from "./reapply.js";
import { about, ask, follow, reasonOf } from "./server.js";
import { change, changeCount, state, subscribe, update } from "./state.js";
import { has, same } from "./tables.js";

const WATCH_MILLISECONDS = 1000;

/** The open question, and the version of the file and the draft that it is about. */
let asking = { version: "", draft: state.draft, answered: Promise.resolve(), withdraw: new AbortController() };

export async function openSession() {
  [state.catalogue, state.file] = await Promise.all([ask("catalogue"), ask("file")]);
  state.draft = state.file.document;
  restore();
  setInterval(() => document.hidden || followFile(), WATCH_MILLISECONDS);
  while (await followFile());
  if (changeCount()) toast(`Restored ${counted(changeCount(), "unsaved change")}.`);
  const view = await ask("view", viewQuestion()).catch((error) => {
    if (state.serverGone || !changeCount()) throw error;
    toast(`The work that this browser had kept could not be restored. ${reasonOf(error)}`);
    change(state.file.document);
    return ask("view", viewQuestion());
  });
  receiveView(view, viewQuestion());
  keepFromNowOn();
  subscribe(follow("view", viewQuestion, receiveView, (waiting) => update({ waiting })));
}

/** Moves the draft on to the file as it is now, and says whether that or the draft changed again meanwhile. */
export async function followFile() {
  const known = state.file.version;
  /** @type {InventoryFile | string} */
  const file = await ask("file").catch(reasonOf);
  takeOver();
  if (typeof file === "string") return false;
  if (state.file.version !== known) return true;
  if (!same(file.mistakes, state.fileMistakes)) update({ fileMistakes: file.mistakes });
  if (asking.version !== file.version || asking.draft !== state.draft) {
    asking.withdraw.abort();
    const [withdraw, { draft }] = [new AbortController(), state];
    asking = { version: file.version, draft, withdraw, answered: moveOnTo(file, withdraw.signal) };
  }
  await asking.answered;
  return state.file.version !== file.version;
}

/** @param {InventoryFile} file @param {AbortSignal} withdrawn */
async function moveOnTo(file, withdrawn) {
  const { draft, file: seen } = state;
  if (file.version === seen.version) return;
  /** By the conflict's keys. @type {Map<string, boolean>} */
  const keepsMine = new Map();
  /** @type {Map<string, Conflict>} */
  const unanswered = new Map();
  /** @param {Conflict} conflict */
  function answerTo(conflict) {
    const id = String(conflict.keys);
    if (!keepsMine.has(id) && !unanswered.has(id)) unanswered.set(id, conflict);
    return keepsMine.get(id) ?? false;
  }
  let chosen = reapplied(seen.document, draft, file.document, answerTo);
  while (unanswered.size) {
    const answers = await askAbout([...unanswered.values()], withdrawn);
    if (withdrawn.aborted || draft !== state.draft) return;
    [...unanswered.keys()].forEach((id, at) => keepsMine.set(id, answers[at]));
    unanswered.clear();
    chosen = reapplied(seen.document, draft, file.document, answerTo);
  }
  // The history keeps all that was mine, and to keep the file's is one more step in it.
  for (const step of [...state.past, ...state.future, state]) {
    step.draft = reapplied(seen.document, step.draft, file.document, () => true);
  }
  if ([...keepsMine.values()].includes(false)) toast("Kept the file's. Undo brings yours back.");
  change(chosen, { file });
}

function viewQuestion() {
  return { ...about(), scope: state.scope, host: state.host, ...state.terminal };
}

/** @param {typeof state.view} view @param {ReturnType<typeof viewQuestion>} question */
function receiveView(view, question) {
  // The server falls back to the defaults when the scope is gone, as after an undo.
  const gone = same(question.scope, state.scope) && !has(state.draft, state.scope);
  update(gone ? { view, scope: view.scope } : { view });
}
