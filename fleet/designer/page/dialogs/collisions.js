// Lets the user choose where the page and the file have changed the same thing.

/** @import { Collision } from "../model/merge.js" */
import { h, newId } from "../dom.js";
import { isOneValue, isTable } from "../model/tables.js";
import { header } from "../words.js";
import { openForm } from "./form.js";

/**
 * Those in which the file's value is to stay; null if the user backs out.
 * @param {Collision[]} collisions @returns {Promise<Collision[] | null>}
 */
export function settleCollisions(collisions) {
  const choices = collisions.map(choice);
  const text = h("p", {}, "These were changed both here and in the file. All other changes, of both, are kept.");
  const dialog = openForm("Choose what to keep", [text, ...choices.map(({ element }) => element)], "Keep these");
  return new Promise((resolve) => {
    dialog.addEventListener("close", () =>
      resolve(dialog.returnValue ? collisions.filter((_, index) => choices[index].theirs.checked) : null),
    );
  });
}

/** @param {Collision} collision */
function choice({ keys, ...values }) {
  const name = newId();
  const [mine, theirs] = [0, 1].map(() => h("input", { type: "radio", name, required: true }));
  const wholeTable = isTable(values.mine ?? values.theirs) && !isOneValue(keys);
  const element = h(
    "fieldset",
    { class: "collision" },
    h("legend", { class: "code" }, wholeTable ? header(keys) : `${header(keys.slice(0, -1))} ${keys.at(-1)}`),
    h("label", {}, mine, h("span", {}, "Mine"), shown(values.mine)),
    h("label", {}, theirs, h("span", {}, "The file's"), shown(values.theirs)),
  );
  return { element, theirs };
}

/** @param {unknown} value */
function shown(value) {
  if (value === undefined) return h("em", {}, "removed or renamed");
  const pairs = isTable(value) && Object.entries(value).map(([key, each]) => `${key} = ${JSON.stringify(each)}`);
  return h("code", {}, pairs ? pairs.join("\n") || "no keys" : JSON.stringify(value));
}
