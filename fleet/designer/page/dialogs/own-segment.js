// Defines a text, field or command segment, and adds it to the rows.

/** @import { Kind, Table } from "../model/types.js" */
import { textInput } from "../controls/basic.js";
import { place } from "../model/layouts.js";
import { state } from "../model/state.js";
import { freeName, put } from "../model/tables.js";
import { labelOf, withCode } from "../words.js";
import { labelled } from "./dialog.js";
import { checkNew, openForm } from "./form.js";

/** @param {Kind} kind */
export function addOwnSegment(kind) {
  const taken = state.view.segments.map((segment) => segment.name);
  const definition = textInput({ required: true });
  const name = textInput({ required: true, value: freeName(`my_${kind.name}`, taken) });
  const help = kind.fields.find((field) => field.key === kind.name)?.help ?? "";
  const fields = [
    labelled(labelOf(kind.name), definition, withCode(help)),
    labelled("Name", name, "What the rows call it."),
  ];
  openForm(`Add a ${kind.name} segment`, fields, "Add", async () => {
    const table = ["segments", name.value.trim()];
    /** @param {Table} draft */
    const defined = (draft) => put(draft, table, { [kind.name]: definition.value });
    await checkNew(defined(state.draft), table);
    return () => place(table[1], null, { ...state.target, index: Infinity }, defined);
  });
}
