// Asks what to keep where the page and the file have changed the same key.

/** @import { Conflict } from "../model/reapply.js" */
/** @import { Keys } from "../model/types.js" */
import { button, h } from "../dom.js";
import { isNamedTable, isTable } from "../model/tables.js";
import { header, named } from "../words.js";
import { openDialog } from "./dialog.js";

/**
 * For each, whether the user keeps their own. Closing the question keeps the file's.
 * @param {Conflict[]} conflicts @param {AbortSignal} withdrawn
 */
export async function askAbout(conflicts, withdrawn) {
  const choices = conflicts.map(choice);
  const text = h("p", {}, "The file has changed where you have an unsaved change. Your other changes are kept.");
  const keep = button("Keep these", () => dialog.close("chosen"), { class: "primary" });
  const dialog = openDialog("Choose what to keep", [text, ...choices.map(({ element }) => element)], [keep]);
  withdrawn.addEventListener("abort", () => dialog.close());
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  return choices.map(({ mine }) => Boolean(dialog.returnValue) && mine.checked);
}

/** @param {Conflict} conflict */
function choice({ keys, wanted, inFile, rename, mentions }) {
  // The question that this one replaces is still in the page, and a choice about the same values stands.
  const name = JSON.stringify([keys, wanted, inFile]);
  const isMine = Boolean(document.getElementsByName(name)[1]?.matches(":checked"));
  const [file, mine] = [!isMine, isMine].map((checked) => h("input", { type: "radio", name, checked }));
  const element = h(
    "fieldset",
    { class: "conflict" },
    h("legend", { class: "code" }, placeOf(rename?.keys ?? keys), rename && `, renamed to ${rename.name}`),
    h("label", {}, file, h("span", {}, "The file's"), shown(inFile, keys)),
    h("label", {}, mine, h("span", {}, "Mine"), shown(wanted, keys)),
    mentions && inFile !== undefined && h("p", { class: "note caution" }, "No host in the file uses this layout now."),
    mentions?.[0] && h("p", { class: "note" }, `Mine also puts it back in ${named(mentions.map(placeOf), 5)}.`),
  );
  return { element, mine };
}

/** @param {Keys} keys */
function placeOf(keys) {
  return isNamedTable(keys) ? header(keys) : `${header(keys.slice(0, -1))} ${keys.at(-1)}`;
}

/** @param {unknown} value @param {Keys} keys */
function shown(value, keys) {
  if (value === undefined) return h("em", {}, isNamedTable(keys) ? "no such table" : "not set");
  const pairs = isTable(value) && Object.entries(value).map(([key, each]) => `${key} = ${JSON.stringify(each)}`);
  return h("code", {}, pairs ? pairs.join("\n") || "no keys" : JSON.stringify(value));
}
