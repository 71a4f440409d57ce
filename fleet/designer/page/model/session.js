// Loads the inventory, keeps the view up to date, and keeps unsaved work in the browser.

/** @import { Edit, InventoryFile } from "./types.js" */
import { counted, toast } from "../words.js";
import { about, ask, follow, reasonOf } from "./server.js";
import { history, state, subscribe, unsaved, update } from "./state.js";
import { applied, same } from "./tables.js";

const WATCH_MILLISECONDS = 2000;

export async function openSession() {
  [state.catalogue, state.file] = await Promise.all([ask("catalogue"), ask("file")]);
  state.draft = state.file.document;
  const fresh = { ...state };
  restore();
  state.view = await ask("view", viewQuestion()).catch((error) => {
    if (state.serverGone) throw error;
    toast(`The work that this browser had kept could not be restored. ${reasonOf(error)}`);
    Object.assign(state, fresh);
    return ask("view", viewQuestion());
  });
  state.scope = state.view.scope;
  subscribe(keep);
  subscribe(follow("view", viewQuestion, receiveView, (waiting) => update({ waiting })));
  setInterval(watch, WATCH_MILLISECONDS);
}

/** Takes the file as it is on disk now, and makes the unsaved changes again on top of it. */
export async function loadAgain() {
  try {
    /** @type {InventoryFile} */
    const file = await ask("file");
    // Going back to an older draft would undo what the other writer did.
    history.past = [];
    history.future = [];
    adopt(file, unsaved());
  } catch (error) {
    toast(reasonOf(error));
  }
}

/** @param {InventoryFile} file @param {Edit[]} edits */
export function adopt(file, edits) {
  update({ file, draft: applied(file.document, edits), fileChanged: false });
}

function viewQuestion() {
  return { ...about(), scope: state.scope, host: state.host, ...state.terminal };
}

/** @param {typeof state.view} view @param {ReturnType<typeof viewQuestion>} question */
function receiveView(view, question) {
  // The server falls back to the defaults when the scope is gone, as after an undo.
  update(same(question.scope, state.scope) ? { view, scope: view.scope } : { view });
}

async function watch() {
  const { file } = state;
  const answer = document.hidden ? null : await ask("version").catch(() => null);
  const fileChanged = answer?.version !== file.version;
  if (answer && file === state.file && fileChanged !== state.fileChanged) update({ fileChanged });
}

function storageKey() {
  return `fleet design ${state.file.path}`;
}

let kept = "";

function keep() {
  const { width, light, scenario } = state.terminal;
  const work = JSON.stringify({ ...about(), scope: state.scope, terminal: { width, light, scenario } });
  try {
    if (work !== kept) localStorage.setItem(storageKey(), work);
  } catch {
    toast("This browser will not store your changes, so a reload would lose them.");
  }
  kept = work;
}

function restore() {
  let work;
  try {
    work = JSON.parse(localStorage.getItem(storageKey()) ?? "null");
  } catch {
    return; // storage is switched off, which keep() reports
  }
  if (!work) return;
  state.scope = work.scope;
  state.terminal = { ...state.terminal, ...work.terminal };
  state.draft = applied(state.draft, work.edits);
  if (!unsaved().length) return;
  history.past.push({ draft: state.file.document, scope: state.scope });
  const onto = work.version === state.file.version ? "" : " on top of the file, which has changed since";
  toast(`Restored ${counted(unsaved().length, "unsaved change")}${onto}. Undo discards them.`);
}
