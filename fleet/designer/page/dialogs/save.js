// Shows what saving would change, saves, and says what to run next.

/** @import { Refusal } from "../model/server.js" */
import { button, h } from "../dom.js";
import { tablesOf } from "../model/names.js";
import { reapplied } from "../model/reapply.js";
import { about, ask, reasonOf } from "../model/server.js";
import { followFile } from "../model/session.js";
import { change, changeCount, state, update } from "../model/state.js";
import { equal } from "../model/tables.js";
import { counted, toast } from "../words.js";
import { copyButton, inform, openDialog } from "./dialog.js";

/** @typedef {Record<"diff" | "changed" | "approvals" | "added" | "removed" | "comments", string[]>} Review */

/** @type {Record<string, string>} */
const LINE_STYLES = { "+": "added", "-": "removed", "@": "gap" };

let asking = false;

/** @returns {Promise<unknown>} */
export async function review() {
  if (asking) return;
  asking = true;
  while (await followFile());
  const [question, { draft, file }] = [about(), state];
  /** @type {Review | string} */
  const answer = await ask("diff", question).catch(reasonOf);
  asking = false;
  if (typeof answer === "string") return inform("This cannot be saved", answer);
  if (draft !== state.draft) return review();
  if (!answer.diff.length && !changeCount()) return;
  const lines = answer.diff.map((line) => h("span", { class: LINE_STYLES[line[0]] }, `${shown(line)}\n`));
  const confirm = button(state.file.version ? "Save" : "Write the inventory", save, { class: "primary" });
  const diff = { class: "diff", tabindex: 0, autofocus: true, role: "group", "aria-label": "The changes to the file" };
  const dialog = openDialog(
    "Review the changes",
    [reach(answer), h("p", { class: "note" }, h("code", {}, state.file.path)), h("pre", diff, lines)],
    [
      changeCount() > 0 && button("Discard them", discard, { class: "quiet apart" }),
      button("Cancel", () => dialog.close()),
      confirm,
    ],
    "about-draft",
  );

  function discard() {
    dialog.close();
    change(state.file.document);
    toast("Discarded the changes. Undo brings them back.");
  }

  async function save() {
    dialog.close();
    const refusal = await ask("save", question).then(() => null, (/** @type {Refusal} */ error) => error);
    while (await followFile());
    // Where the answer is lost, or another tab has saved the same changes, the file decides.
    const { version, document } = state.file;
    if (!refusal || (version && equal(document, tablesOf(reapplied(file.document, draft, document, () => true))))) {
      update({ draft: { ...state.draft, matched: undefined }, past: [], future: [] });
      const next = "No host has changed yet. See what would change, then deploy:";
      inform("Saved", next, state.file.commands.map(command), "Done");
    } else if (refusal.status) inform("Nothing was saved", refusal.message);
    else inform("It may not have been saved", "The designer did not answer. This browser keeps your changes.");
  }
}

/** @param {Review} review */
function reach({ changed, approvals, added, removed, comments }) {
  /** @param {string} lead @param {string[]} names */
  const list = (lead, names) => names.length > 0 && h("p", {}, h("strong", {}, lead), `: ${names.join(", ")}.`);
  return h(
    "div",
    { class: "reached", tabindex: 0, role: "group", "aria-label": "The hosts that change" },
    list(`Changes ${counted(changed.length, "status line")}`, changed),
    list(`Changes the approvals or the frame of ${counted(approvals.length, "host")}`, approvals),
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

/** @param {string} text */
function command(text) {
  return h("div", { class: "command" }, h("code", {}, text), copyButton(() => text));
}
