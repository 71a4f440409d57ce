// A key of the scope, with where its value comes from and whom it does not reach.

/** @import { Options } from "./field.js" */
import { button } from "../dom.js";
import { goTo, state } from "../model/state.js";
import { get } from "../model/tables.js";
import { header, named } from "../words.js";
import { formField } from "./field.js";

/** @param {import("../model/types.js").Field} field @param {Partial<Options>} options */
export function settingField(field, options = {}) {
  const keys = () => [...state.view.scope, field.key];
  const fallback = () => state.view.settings[field.key].inherited;

  /** @type {NonNullable<Options["note"]>} */
  function note() {
    const { origin, exempt } = state.view.settings[field.key];
    const own = get(state.draft, keys()) !== undefined;
    const source = () => origin && button(header(origin), () => goTo(origin), { class: "link code" });
    return [
      [origin, exempt, own],
      () => [
        ...(own ? ["Set here."] : origin ? ["From ", source(), "."] : ["The default."]),
        exempt.count > 0 && ` Overridden for ${named(exempt, 1)}.`,
      ],
    ];
  }

  return formField(field, { keys, fallback, note, ...options });
}
