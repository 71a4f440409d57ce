// The fields of `frame` and `confirm`.

/** @import { Control, Options, Wiring } from "./field.js" */
import { button, h } from "../dom.js";
import { change, state } from "../model/state.js";
import { get, put, same } from "../model/tables.js";
import { named } from "../words.js";
import { asSwitch, switchControl } from "./basic.js";
import { colorControl } from "./color.js";
import { exceptions, tableLink } from "./setting.js";

/** @param {Wiring} wiring @returns {Control} */
export function frameControl(wiring) {
  const on = switchControl(wiring);
  const aria = { "aria-label": "Frame colour" };
  /** @type {Wiring["set"]} */
  const set = (value, typed) => wiring.set(asSwitch(value) ?? value ?? true, typed);
  const color = colorControl({ ...wiring, aria, set });
  /** @param {unknown} value */
  function show(value) {
    on.show(value);
    color.show(typeof value === "boolean" ? "" : value);
  }
  return { element: h("div", { class: "joined" }, on.element, color.element), show };
}

const keys = () => [...state.view.scope, "confirm"];
const dropInherited = () => change(put(state.draft, keys(), []));

/** The box holds the scope's own rules, and the inherited ones are listed under it. @type {Partial<Options>} */
export const RULES = {
  helped: true,
  fallback: () => [],
  edited: async (rules) => put(state.draft, keys(), same(rules, []) ? null : rules),
  note() {
    const { rules, members, settings } = state.view;
    const own = get(state.draft, keys());
    const dropped = same(own, []);
    const draw = () => [
      ...rules.map(({ rule, origin, hosts }) =>
        h("span", { class: "rule" }, h(dropped ? "s" : "span", { class: "code" }, rule), " from ", tableLink(origin), [
          hosts.count < members.count && `, for ${named(hosts, 1)}`,
        ]),
      ),
      rules.length > 0 && !own && button("Take the inherited rules away", dropInherited, { class: "link" }),
      dropped && "The empty list here takes the inherited rules away.",
      ...exceptions(settings.confirm),
    ];
    return [[rules, members.count, settings.confirm, dropped, !own], draw];
  },
};
