// Renames or deletes one of the inventory's own layouts, segments, hosts, groups or projects.

/** @import { Keys } from "../model/types.js" */
import { textInput } from "../controls/basic.js";
import { button, h } from "../dom.js";
import { deleted, newKeys, renamed } from "../model/names.js";
import { change, state } from "../model/state.js";
import { has, same } from "../model/tables.js";
import { named, scopeKind, toast, withCode } from "../words.js";
import { choose, labelled } from "./dialog.js";
import { checkNew, openForm } from "./form.js";

/** @type {Record<string, string>} */
const RENAMING_HELP = {
  host:
    "ssh connects to this name, unless the host has an address. A host that was deployed then needs " +
    "`fleet deploy --adopt`. To change only what its line shows, set Label.",
  project: "Start it with / or ~/.",
};

/** The two buttons. @param {Keys} table */
export function tableTools(table) {
  const what = kindOf(table);
  return h(
    "div",
    { class: "tools" },
    button(`Rename ${what}`, () => renameTable(table), { class: "link", "aria-label": `Rename the ${what}` }),
    button("Delete", () => deleteTable(table), { class: "link", "aria-label": `Delete the ${what}` }),
  );
}

/** @param {Keys} table */
function renameTable(table) {
  const [what, old] = [kindOf(table), table.at(-1)];
  const input = textInput({ required: true, value: old });
  const help = what in RENAMING_HELP && withCode(RENAMING_HELP[what]);
  openForm(`Rename the ${what}`, [labelled("Name", input, help)], "Rename", async () => {
    const rename = { keys: table, name: input.value.trim() };
    if (rename.name === old) return;
    await checkNew(renamed(state.draft, rename), newKeys(rename));
    return () => {
      const { scope, selected } = state;
      change(renamed(state.draft, rename), {
        scope: same(scope, table) ? newKeys(rename) : scope,
        selected: selected && what === "segment" ? { ...selected, name: rename.name } : selected,
      });
    };
  });
  input.select();
}

/** @param {Keys} table */
export async function deleteTable(table) {
  const [what, name] = [kindOf(table), table.at(-1)];
  const warning = warningFor(table);
  if (warning && (await choose(`Delete the ${what} “${name}”?`, warning, ["Delete it", "Keep it"])) !== 0) return;
  const draft = deleted(state.draft, table);
  change(draft, { selected: null, scope: has(draft, state.scope) ? state.scope : ["defaults"] });
  toast(`Deleted the ${what} “${name}”.`);
}

/** @param {Keys} table */
function warningFor(table) {
  const { layouts, segments, members } = state.view;
  const what = kindOf(table);
  if (what === "host") {
    return `fleet will no longer know ${named(members)}. To take a deployed line off, run \`fleet remove\` first.`;
  }
  if (what === "group") return members.count && `${named(members, 5)} will lose all that it sets, also how to connect.`;
  const others = { layouts, segments }[table[0]]?.find(({ name }) => name === table[1])?.sharers;
  return others?.count && `That also reaches ${named(others, 5)}.`;
}

/** @param {Keys} table */
function kindOf(table) {
  return { layouts: "layout", segments: "segment" }[table[0]] ?? scopeKind(table).toLowerCase();
}
