// Loads the inventory, keeps the view up to date, and moves the draft on to each new version of the file.

/** @import { Collision } from "./merge.js" */
/** @import { InventoryFile, Table } from "./types.js" */
/** @import { Step } from "./state.js" */
import { settleCollisions } from "../dialogs/collisions.js";
import { choose } from "../dialogs/dialog.js";
import { counted, toast } from "../words.js";
import { keepFromNowOn, restore } from "./keeping.js";
import { merge } from "./merge.js";
import { keysAfter, renamesOf, reversed, withRenames } from "./names.js";
import { about, ask, follow, reasonOf } from "./server.js";
import { changeCount, history, state, subscribe, unsaved, update } from "./state.js";
import { has, same } from "./tables.js";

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
    history.past.push({ draft: state.draft, scope: state.scope });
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
 * Makes the draft and its history again on the file as it is now. False if the user backs out.
 * @returns {Promise<boolean>}
 */
async function load() {
  const { draft, file: base } = state;
  /** @type {InventoryFile} */
  const file = await ask("file");
  const changes = changeCount();
  if (isThere(base) && !isThere(file) && (changes || history.past.length || history.future.length)) {
    // Against no file, a deletion or a rename would count as done, and be forgotten.
    const text = `If \`${file.path}\` was moved or emptied by mistake, put it back: this browser keeps your changes.`;
    const answer = await choose("The inventory is gone", text, ["Start a new one", "Look again"]);
    if (answer !== 0) return answer !== null && load();
  }
  /** @type {Collision[]} */
  const collisions = [];
  merge(base.document, draft, file.document, (collision) => (collisions.push(collision), collision.mine));
  const lost = collisions.length ? await settleCollisions(collisions) : [];
  if (!lost || draft !== state.draft) return false;

  // Where only a step of the history collides, nobody was asked, so the file wins.
  const won = collisions.filter((each) => !lost.includes(each));
  /** The items of a list share their keys, and `mine` differs from step to step. @param {Collision} collision */
  const settle = ({ keys, base, mine, theirs }) =>
    won.some((each) => same([each.keys, each.base, each.theirs], [keys, base, theirs])) ? mine : theirs;
  /** @param {Step} step */
  function onto(step) {
    const { draft, followed } = merge(base.document, step.draft, file.document, settle);
    return { step: { draft, scope: keysAfter(step.scope, followed) }, followed };
  }
  const now = onto({ draft, scope: state.scope });
  state.file = file;
  for (const way of /** @type {const} */ (["past", "future"])) {
    const steps = history[way].map((step) => onto(step).step);
    // A step that the file has made too would now undo nothing.
    history[way] = steps.filter((step, at) => !same(unsaved(step.draft), unsaved((steps[at + 1] ?? now.step).draft)));
  }
  update({ ...now.step, fileChanged: false });
  const renames = now.followed.map(({ keys, name }) => `${keys.at(-1)} is now ${name}`);
  const news = [
    changes && renames.length && `In the file, ${renames.join(", ")}. Your changes went along.`,
    changeCount() < changes - lost.length && "The file already has some of your changes, so they are no longer pending.",
  ].filter(Boolean);
  if (news.length) toast(news.join(" "));
  return true;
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
  /** @param {Table} draft */
  const onto = (draft) => (draft === saved ? file.document : withRenames(draft, [...back, ...renamesOf(draft)]));
  for (const step of [...history.past, ...history.future]) step.draft = onto(step.draft);
  update({ file, draft: onto(state.draft), fileChanged: false });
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
