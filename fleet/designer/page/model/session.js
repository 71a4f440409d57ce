// Loads the inventory, keeps the view up to date, and moves the draft on to each new version of the file.

/** @import { InventoryFile, Keys, Table } from "./types.js" */
import { mergedByChoice } from "../dialogs/collisions.js";
import { choose } from "../dialogs/dialog.js";
import { counted, header, named, toast } from "../words.js";
import { keepFromNowOn, restore } from "./keeping.js";
import { landedIn, takenBack } from "./landed.js";
import { merge } from "./merge.js";
import { keysAfter, renamesOf, reversed, withRenames } from "./names.js";
import { about, ask, follow, reasonOf } from "./server.js";
import { changeCount, history, state, subscribe, update } from "./state.js";
import { equal, has, same } from "./tables.js";

const WATCH_MILLISECONDS = 2000;

export async function openSession() {
  [state.catalogue, state.file] = await Promise.all([ask("catalogue"), ask("file")]);
  state.draft = state.file.document;
  const { file } = state;
  restore();
  if (changeCount()) toast(`Restored ${counted(changeCount(), "unsaved change")}.`);
  if (state.file.version !== file.version) while (!(await load()));
  const question = viewQuestion();
  const view = await ask("view", question).catch((error) => {
    if (state.serverGone) throw error;
    toast(`The work that this browser had kept could not be restored. ${reasonOf(error)}`);
    history.past.push({ before: state.draft, after: state.file.document, scope: state.scope });
    state.draft = state.file.document;
    return ask("view", viewQuestion());
  });
  receiveView(view, question);
  keepFromNowOn();
  subscribe(follow("view", viewQuestion, receiveView, (waiting) => update({ waiting })));
  setInterval(watch, WATCH_MILLISECONDS);
}

export async function loadAgain() {
  await load().catch((error) => toast(reasonOf(error)));
}

/**
 * Makes the draft again on the file as it is now. False if the user backs out.
 * @returns {Promise<boolean>}
 */
async function load() {
  /** @type {InventoryFile} */
  const file = await ask("file");
  const changes = changeCount();
  if (isThere(state.file) && !isThere(file) && (changes || history.past.length || history.future.length)) {
    // Against no file, every change would collide.
    const text = `If \`${file.path}\` was moved or emptied by mistake, put it back: this browser keeps your changes.`;
    const answer = await choose("The inventory is gone", text, ["Start a new one", "Look again"]);
    if (answer !== 0) return answer !== null && load();
  }
  const pending = await pendingFor(file.document);
  const merged = pending && (await mergedByChoice(pending.base, pending.draft, file.document));
  if (!merged) return false;

  const { base, draft } = pending;
  const scope = keysAfter(state.scope, merged.followed);
  // Overruling the file is a change like any other, so Undo gives the file's values back.
  const yielding = merge(base, draft, file.document, ({ theirs }) => theirs).draft;
  if (!equal(yielding, merged.draft)) history.past.push({ before: yielding, after: merged.draft, scope });
  const landed = landedIn(state.landed, base, draft, file.document, merged);
  update({ file, draft: merged.draft, landed, scope, fileChanged: false });
  const renames = merged.followed.map(({ keys, name }) => `${keys.at(-1)} is now ${name}`);
  const news = [
    changes && renames.length && `In the file, ${renames.join(", ")}. Your changes went along.`,
    changeCount() < changes && !merged.asked && "The file already has some of your changes, so they are no longer pending.",
  ].filter(Boolean);
  if (news.length) toast(news.join(" "));
  return true;
}

/**
 * The draft and its base, with any changes that the file has taken back and the user still wants.
 * @param {Table} theirs @returns {Promise<{base: Table, draft: Table} | null>}
 */
async function pendingFor(theirs) {
  const { draft, file } = state;
  const again = takenBack(state.landed, file.document, draft, theirs);
  if (!again.places.length) return { base: file.document, draft };
  const tableOf = (/** @type {Keys} */ keys) => header(keys.slice(0, keys[0] === "defaults" ? 1 : 2));
  const names = [...new Set(again.places.map(tableOf))];
  const text =
    `It has dropped or rewritten what you changed in ${named({ count: names.length, names }, 5)}. ` +
    "That also happens when an editor saves an older copy.";
  const answer = await choose("The file has overwritten your changes", text, ["Leave it so", "Make my changes again"]);
  if (answer === null || draft !== state.draft) return null;
  return answer ? again : { base: file.document, draft };
}

/** @param {InventoryFile} file */
function isThere(file) {
  return Boolean(file.version && Object.keys(file.document).length);
}

/** @param {InventoryFile} file @param {Table} saved the draft that it was written from @param {string} replaced a version */
export function markSaved(file, saved, replaced) {
  if (state.file.version !== replaced) return; // the answer was slow, and a tab has loaded the new file meanwhile
  // The file has the new names now, so going back is a rename too.
  const back = reversed(renamesOf(saved));
  const draft = state.draft === saved ? file.document : withRenames(state.draft, [...back, ...renamesOf(state.draft)]);
  const landed = landedIn(state.landed, state.file.document, saved, file.document, { draft: file.document, followed: [] });
  update({ file, draft, landed, fileChanged: false });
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

async function watch() {
  const { file } = state;
  const answer = document.hidden ? null : await ask("version").catch(() => null);
  const fileChanged = answer?.version !== file.version;
  if (answer && file === state.file && fileChanged !== state.fileChanged) update({ fileChanged });
}
