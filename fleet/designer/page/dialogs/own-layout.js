// Renames or deletes a layout of the inventory's own.

import { textInput } from "../controls/basic.js";
import { layoutName, layoutNames, layoutTable, meant } from "../model/layouts.js";
import { Refusal } from "../model/server.js";
import { change, state } from "../model/state.js";
import { get, put, scopesOf } from "../model/tables.js";
import { named } from "../words.js";
import { choose, labelled } from "./dialog.js";
import { checkNew, openForm } from "./form.js";

export function renameLayout() {
  const name = textInput({ required: true, value: layoutName() });
  openForm("Rename the layout", [labelled("Name", name)], "Rename", async () => {
    const table = ["layouts", name.value.trim()];
    if (table[1] === layoutName()) return;
    if (layoutNames().includes(table[1])) throw new Refusal(0, `There is a layout named ${table[1]} already.`);
    const draft = put(withoutLayout(table[1]), table, layoutTable());
    await checkNew(draft, table);
    return () => change(draft);
  });
  name.select();
}

export async function deleteLayout() {
  const sharers = state.view.layouts.find(({ name }) => name === layoutName())?.sharers;
  if (sharers?.count) {
    const text = `Deleting it also reaches ${named(sharers, 5)}.`;
    const answer = await choose(`Others share the layout “${layoutName()}”`, text, ["Delete it", "Keep it"]);
    if (answer !== 0) return;
  }
  change(withoutLayout(null), { selected: null });
}

/** The draft without the layout. @param {string | null} successor what the tables that name it get instead */
function withoutLayout(successor) {
  const [old, names] = [layoutName(), layoutNames()];
  return scopesOf(state.draft)
    .map((scope) => [...scope, "layout"])
    .filter((keys) => meant(get(state.draft, keys) ?? "", names) === old)
    .reduce((draft, keys) => put(draft, keys, successor), put(state.draft, ["layouts", old], null));
}
