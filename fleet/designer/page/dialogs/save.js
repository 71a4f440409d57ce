// Shows what saving would change, saves, and says what to run next.

/** @import { Refusal } from "../model/server.js" */
import { button, h } from "../dom.js";
import { hasEveryEdit } from "../model/reapply.js";
import { FILE_CHANGED, about, ask, reasonOf } from "../model/server.js";
import { followFile } from "../model/session.js";
import { change, changeCount, state } from "../model/state.js";
import { counted, toast } from "../words.js";
import { choose, copyButton, openDialog } from "./dialog.js";

/** @typedef {{diff: string[], changed: string[], added: string[], removed: string[], comments: string[]}} Review */

/** @type {Record<string, string>} */
const LINE_STYLES = { "+": "added", "-": "removed", "@": "gap" };

let asking = false;

/** @param {string} news why it is shown again @returns {Promise<unknown>} */
export async function review(news = "") {
  if (asking) return;
  asking = true;
  while (await followFile());
  const [question, { draft, file }] = [about(), state];
  /** @type {Review | string} */
  const answer = await ask("diff", question).catch(reasonOf);
  asking = false;
  if (typeof answer === "string") return choose("This cannot be saved", answer, ["OK"]);
  if (draft !== state.draft) return review(news);
  if (!answer.diff.length && !changeCount()) return;
  const lines = answer.diff.map((line) => h("span", { class: LINE_STYLES[line[0]] }, `${shown(line)}\n`));
  const confirm = button(state.file.version ? "Save" : "Write the inventory", save, { class: "primary" });
  // It has the focus, so that typing on after Ctrl-S saves nothing unread.
  const diff = { class: "diff", tabindex: 0, autofocus: true, role: "group", "aria-label": "The changes to the file" };
  const dialog = openDialog(
    "Review the changes",
    [
      news && h("p", { class: "banner caution" }, news),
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
    const refusal = await ask("save", question).then(() => null, (/** @type {Refusal} */ error) => error);
    dialog.close();
    while (await followFile());
    // The file decides, because the answer may be lost, and another tab may have saved the same changes.
    if (!refusal || (state.file.version && hasEveryEdit(state.file.document, file.document, draft))) showNextCommands();
    else if (refusal.status === FILE_CHANGED) review("The file changed meanwhile, so nothing was saved.");
    else if (refusal.status) choose("Nothing was saved", refusal.message, ["OK"]);
    else choose("It may not have been saved", "The designer did not answer. This browser keeps your changes.", ["OK"]);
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

function showNextCommands() {
  const dialog = openDialog(
    "Saved",
    [
      h("p", {}, "No host has changed yet. See what would change, then deploy:"),
      ...state.file.commands.map((each) => h("div", { class: "command" }, h("code", {}, each), copyButton(() => each))),
    ],
    [button("Done", () => dialog.close(), { class: "primary", autofocus: true })],
  );
}
