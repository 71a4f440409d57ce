// Shows what saving would change, saves, and says what to run next.

/** @import { InventoryFile } from "../model/types.js" */
import { button, h } from "../dom.js";
import { FILE_CHANGED, Refusal, about, ask, reasonOf } from "../model/server.js";
import { adopt, loadAgain } from "../model/session.js";
import { state } from "../model/state.js";
import { choose, copyButton, openDialog } from "./dialog.js";

/** @type {Record<string, string>} */
const LINE_STYLES = { "+": "added", "-": "removed", "@": "gap" };

export async function review() {
  const question = about();
  try {
    /** @type {{diff: string[]}} */
    const { diff } = await ask("diff", question);
    const lines = diff.map((line) => h("span", { class: LINE_STYLES[line[0]] }, `${shown(line)}\n`));
    const confirm = button(state.file.version ? "Save" : "Write the inventory", save, {
      class: "primary",
      autofocus: true,
    });
    const dialog = openDialog(
      "Review the changes",
      [
        h("p", { class: "note" }, h("code", {}, state.file.path)),
        h("pre", { class: "diff", tabindex: 0, role: "group", "aria-label": "The changes to the file" }, lines),
      ],
      [button("Cancel", () => dialog.close()), confirm],
      "wide",
    );

    async function save() {
      confirm.disabled = true;
      const [saving] = await Promise.allSettled([ask("save", question)]);
      dialog.close();
      if (saving.status === "rejected") return refused(saving.reason);
      adopt(saving.value, []);
      saved(saving.value);
    }
  } catch (error) {
    refused(error);
  }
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

/** @param {InventoryFile} file */
function saved({ commands }) {
  const dialog = openDialog(
    "Saved",
    [
      h("p", {}, "No host has changed yet. See what would change, then deploy:"),
      ...commands.map((command) => h("div", { class: "command" }, h("code", {}, command), copyButton(() => command))),
    ],
    [button("Done", () => dialog.close(), { class: "primary", autofocus: true })],
  );
}
