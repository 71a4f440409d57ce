// A key of the scope, with where its value comes from and whom it does not reach.

/** @import { Field, Setting } from "../model/types.js" */
/** @import { Options } from "./field.js" */
import { button, h } from "../dom.js";
import { showsWrappedLine } from "../model/layouts.js";
import { goTo, state, withValue } from "../model/state.js";
import { has } from "../model/tables.js";
import { header, named } from "../words.js";
import { formField } from "./field.js";

/** @param {Field} field @param {Partial<Options>} options */
export function settingField(field, options = {}) {
  const keys = () => [...state.view.scope, field.key];
  const setting = () => state.view.settings[field.key];
  const wrapped = () => field.key === "layout" && showsWrappedLine();
  const fallback = () => (wrapped() ? undefined : setting().inherited);

  /** A value that the previewed host would inherit anyway may still change the others. @param {unknown} value */
  async function edited(value) {
    const matters = setting().others.length > 0 || (field.key === "layout" && state.view.unwraps.count > 0);
    return withValue(state.draft, keys(), value, matters ? undefined : setting().inherited);
  }

  /** @type {NonNullable<Options["note"]>} */
  function note() {
    const own = has(state.draft, keys());
    const fixed = own ? "Set here." : wrapped() && "The wrapped line shows here. A layout would replace it.";
    return [
      [setting(), fixed, state.view.subject.title],
      () => [...(fixed ? [fixed] : inheritance(setting(), field.key)), ...exceptions(setting())],
    ];
  }

  return formField(field, { keys, fallback, edited, note, ...options });
}

/** @param {string[]} table */
export function tableLink(table) {
  return button(header(table), () => goTo(table), { class: "link code" });
}

/** The hosts that the scope's value does not reach. @param {Setting} setting */
export function exceptions({ exempt, ignoredBy }) {
  const ignored = ignoredBy.map(({ agent, hosts }) => ` ${agent} ignores it, on ${named(hosts, 1)}.`).join("");
  return [exempt.count > 0 && ` Overridden for ${named(exempt, 1)}.`, h("span", { class: "caution" }, ignored)];
}

/** @param {Setting} setting @param {string} key */
function inheritance({ origin, others }, key) {
  /** Rules turn `remind` on, in a table that does not set it. @param {string[]} table */
  const source = (table) => [key === "remind" && !has(state.draft, [...table, key]) && "confirm in ", tableLink(table)];
  return [
    ...(origin ? ["From ", ...source(origin)] : ["The default"]),
    others.length ? `, for ${state.view.subject.title}.` : ".",
    ...others.flatMap(({ origin, hosts }) => [
      ` For ${named(hosts, 1)} it is `,
      ...(origin ? ["another, from ", ...source(origin), "."] : ["the default."]),
    ]),
  ];
}
