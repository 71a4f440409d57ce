// Lets the user choose where the page and the file have changed the same thing.

/** @import { Collision } from "../model/merge.js" */
/** @import { Table } from "../model/types.js" */
import { h, newId } from "../dom.js";
import { merge } from "../model/merge.js";
import { state } from "../model/state.js";
import { isOneValue, isTable } from "../model/tables.js";
import { header, toast } from "../words.js";
import { openForm } from "./form.js";

/** @typedef {"mine" | "theirs"} Winner */

/**
 * As `merge`, with the user to settle each collision. Null if they back out.
 * @param {Table} base @param {Table} draft @param {Table} theirs @param {string} myLabel
 */
export async function mergedByChoice(base, draft, theirs, myLabel = "Mine") {
  const shownDraft = state.draft;
  /** By the collision's JSON. @type {Map<string, Winner>} */
  const winners = new Map();
  for (;;) {
    /** @type {Collision[]} */
    const open = [];
    const merged = merge(base, draft, theirs, (collision) => {
      const winner = winners.get(JSON.stringify(collision));
      if (!winner) open.push(collision);
      return collision[winner ?? "mine"];
    });
    if (!open.length) return { ...merged, asked: winners.size > 0 };
    // A table's name decides what else collides.
    const asked = open.some(({ naming }) => naming) ? open.filter(({ naming }) => naming) : open;
    const answers = await askAbout(asked, myLabel);
    if (!answers) return null;
    if (shownDraft !== state.draft) {
      toast("Another tab has changed the draft meanwhile, so your choice was not used.");
      return null;
    }
    asked.forEach((collision, at) => winners.set(JSON.stringify(collision), answers[at]));
  }
}

/** @param {Collision[]} collisions @param {string} myLabel @returns {Promise<Winner[] | null>} */
function askAbout(collisions, myLabel) {
  const choices = collisions.map((each) => choice(each, myLabel));
  const text = h("p", {}, "These were changed both here and in the file. All other changes, of both, are kept.");
  const dialog = openForm("Choose what to keep", [text, ...choices.map(({ element }) => element)], "Keep these");
  return new Promise((resolve) => {
    dialog.addEventListener("close", () =>
      resolve(dialog.returnValue ? choices.map(({ theirs }) => (theirs.checked ? "theirs" : "mine")) : null),
    );
  });
}

/** @param {Collision} collision @param {string} myLabel */
function choice(collision, myLabel) {
  const name = newId();
  const [mine, theirs] = [0, 1].map(() => h("input", { type: "radio", name, required: true }));
  const { keys, naming } = collision;
  const replacing = `${myLabel} deletes the file's own ${header(keys.with(-1, String(collision.mine)))}: `;
  const element = h(
    "fieldset",
    { class: "collision" },
    h("legend", { class: "code" }, subject(collision)),
    h("label", {}, mine, h("span", {}, myLabel), shown(collision.mine)),
    h("label", {}, theirs, h("span", {}, "The file's"), shown(collision.theirs)),
    naming?.replaces && h("p", { class: "note" }, replacing, shown(naming.replaces)),
  );
  return { element, theirs };
}

/** @param {Collision} collision */
function subject({ keys, mine, theirs, naming }) {
  if (naming) return `The name of ${header(keys)}`;
  return isTable(mine ?? theirs) && !isOneValue(keys) ? header(keys) : `${header(keys.slice(0, -1))} ${keys.at(-1)}`;
}

/** @param {unknown} value */
function shown(value) {
  if (value === undefined) return h("em", {}, "removed, renamed or moved");
  const pairs = isTable(value) && Object.entries(value).map(([key, each]) => `${key} = ${JSON.stringify(each)}`);
  return h("code", {}, pairs ? pairs.join("\n") || "no keys" : JSON.stringify(value));
}
