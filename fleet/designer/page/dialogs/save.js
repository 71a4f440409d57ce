// Shows what saving would change, saves, and says what to run next.

/** @import { InventoryFile, Table } from "../model/types.js" */
import { button, h } from "../dom.js";
import { tablesOf } from "../model/names.js";
import { FILE_CHANGED, Refusal, about, ask, reasonOf } from "../model/server.js";
import { loadAgain, markSaved } from "../model/session.js";
import { change, changeCount, state } from "../model/state.js";
import { equal } from "../model/tables.js";
import { counted, toast } from "../words.js";
import { choose, copyButton, openDialog } from "./dialog.js";

/** @typedef {{diff: string[], changed: string[], added: string[], removed: string[], comments: string[]}} Review */

/** @type {Record<string, string>} */
const LINE_STYLES = { "+": "added", "-": "removed", "@": "gap" };

let asking = false;

/** @returns {Promise<void>} */
export async function review() {
  if (asking) return;
  asking = true;
  const [question, { draft }] = [about(), state];
  /** @type {Review | void} */
  const answer = await ask("diff", question)
    .finally(() => (asking = false))
    .catch(refused);
  if (!answer) return;
  if (draft !== state.draft) return review();
  const lines = answer.diff.map((line) => h("span", { class: LINE_STYLES[line[0]] }, `${shown(line)}\n`));
  const confirm = button(state.file.version ? "Save" : "Write the inventory", save, { class: "primary" });
  // It has the focus, so that typing on after Ctrl-S saves nothing unread.
  const diff = { class: "diff", tabindex: 0, autofocus: true, role: "group", "aria-label": "The changes to the file" };
  const dialog = openDialog(
    "Review the changes",
    [
      reach(answer),
      h("p", { class: "note" }, h("code", {}, state.file.path)),
      h("pre", diff, lines),
    ],
    [
      changeCount() > 0 && button("Discard them", discard, { class: "quiet apart" }),
      button("Cancel", () => dialog.close()),
      confirm,
    ],
    "wide",
  );

  function discard() {
    dialog.close();
    change(state.file.document);
    toast("Discarded the changes. Undo brings them back.");
  }

  async function save() {
    confirm.disabled = true;
    const [saving] = await Promise.allSettled([ask("save", question)]);
    dialog.close();
    if (saving.status === "rejected" && String(saving.reason.status).startsWith("4")) return refused(saving.reason);
    const file = saving.status === "fulfilled" ? saving.value : await fileWith(draft);
    if (!file) return unanswered();
    markSaved(file, draft, question.version);
    showNextCommands(file);
  }
}

/** @param {Review} review */
function reach({ changed, added, removed, comments }) {
  /** @param {string} lead @param {string[]} names */
  const list = (lead, names) => names.length > 0 && h("p", {}, h("strong", {}, lead), `: ${names.join(", ")}.`);
  return h(
    "div",
    { class: "reached", tabindex: 0, role: "group", "aria-label": "The hosts that change" },
    list(`Changes ${counted(changed.length, "status line")}`, changed),
    list(`Adds ${counted(added.length, "host")}`, added),
    list(`Drops ${counted(removed.length, "host")}`, removed),
    !(changed.length + added.length + removed.length) && h("p", {}, "No host's line changes."),
    list(`Deletes ${counted(comments.length, "comment")}`, comments.map((each) => `“${each}”`)),
  );
}

/** @param {string} line of a unified diff */
function shown(line) {
  return line[0] === "@" ? `Line ${/\+(\d+)/.exec(line)?.[1]}` : `${line[0]} ${line.slice(1)}`;
}

/** @param {unknown} error */
async function refused(error) {
  if (error instanceof Refusal && error.status === FILE_CHANGED) {
    const text = "The file has changed on disk. Your changes can be made again on top of the new file.";
    if ((await choose("Nothing was saved", text, ["Load it, and keep my changes"])) === 0) loadAgain();
  } else {
    await choose("Nothing was saved", reasonOf(error), ["OK"]);
  }
}

/** The file may have been written before the answer was lost. @param {Table} draft */
async function fileWith(draft) {
  /** @type {InventoryFile | null} */
  const file = await ask("file").catch(() => null);
  return file?.version && equal(file.document, tablesOf(draft)) ? file : null;
}

async function unanswered() {
  const text = "The designer did not answer. This browser keeps your changes until it has seen them in the file.";
  await choose("It may not have been saved", text, ["OK"]);
}

/** @param {InventoryFile} file */
function showNextCommands(file) {
  const dialog = openDialog(
    "Saved",
    [
      h("p", {}, "No host has changed yet. See what would change, then deploy:"),
      ...file.commands.map((each) => h("div", { class: "command" }, h("code", {}, each), copyButton(() => each))),
    ],
    [button("Done", () => dialog.close(), { class: "primary", autofocus: true })],
  );
}
