// The scope's own keys, and the hosts that they reach.

/** @import { Options } from "../controls/field.js" */
import { RULES, frameControl } from "../controls/approvals.js";
import { buttonsControl } from "../controls/basic.js";
import { formField } from "../controls/field.js";
import { separatorControl } from "../controls/separator.js";
import { settingField } from "../controls/setting.js";
import { wrapControl } from "../controls/wrap.js";
import { tableTools } from "../dialogs/own-table.js";
import { button, fill, h, redraw } from "../dom.js";
import { layoutName, withLayoutKey } from "../model/layouts.js";
import { change, state } from "../model/state.js";
import { get, has, meant, put, tableAt } from "../model/tables.js";
import { counted, named, projectOf, scopeKind } from "../words.js";

const themeControl = buttonsControl(
  "themes",
  () => state.view.themes,
  ({ name, swatches }) => [
    h("span", { class: "swatches" }, swatches.map((hex) => h("i", { "--color": hex }))),
    name,
  ],
);

/** The settings that need more than their usual field. */
const SETTINGS = new Map(
  /** @type {[string, Partial<Options>][]} */ ([
    ["theme", { control: themeControl }],
    ["label", { placeholder: () => state.view.subject.label }],
    ["color", { label: "Host colour" }],
    ["wrap", { control: wrapControl }],
    ["frame", { control: frameControl, helped: true }],
    ["remind", { helped: true }],
    ["confirm", RULES],
    ["reaches", { helped: true }],
  ]),
);

/** @param {HTMLElement} root */
export function lookPanel(root) {
  const settings = state.catalogue.settings
    .filter(({ key }) => key !== "layout")
    .map((field) => ({ field, ...settingField(field, SETTINGS.get(field.key)) }));
  const layoutKeys = state.catalogue.layoutFields.map((field) =>
    formField(field, {
      keys: () => ["layouts", layoutName(), field.key],
      control: field.key === "separator" ? separatorControl : undefined,
      edited: (value) => withLayoutKey(field.key, value),
    }),
  );
  const at = settings.findIndex(({ field }) => field.hostOnly);
  const fields = [...settings.slice(0, at), ...layoutKeys, ...settings.slice(at)];
  const reach = h("p", { class: "reach" });
  const groups = h("div", { class: "field" });
  const tools = h("div", { class: "tools" });
  const head = h("div", { class: "section-head" }, h("h2", {}, "Look"), tools);
  fill(root, head, reach, groups, fields.map((each) => each.element));

  return () => {
    const { members, scope } = state.view;
    redraw(reach, members, () =>
      members.count
        ? [h("strong", {}, `Applies to ${counted(members.count, "host")}`), `: ${named(members)}.`]
        : [h("strong", {}, "Applies to no host"), " yet."],
    );
    redraw(tools, scope, () => scope.length > 1 && tableTools(scope));
    for (const each of fields) each.update();
    for (const { field, element } of settings) element.hidden = !isOffered(field);
    drawGroups(groups);
  };
}

/** A label names one machine. @param {import("../model/types.js").Field} field */
function isOffered({ key, hostOnly }) {
  const { scope } = state.view;
  if (key === "label") return scopeKind(scope) === "Host" || has(state.draft, [...scope, key]);
  return !(hostOnly && projectOf(scope));
}

/** @param {HTMLElement} element */
function drawGroups(element) {
  const keys = [...state.view.scope, "groups"];
  const all = Object.keys(tableAt(state.draft, ["groups"]));
  const joined = [get(state.draft, keys) ?? []].flat().map((name) => meant(name, all));
  element.hidden = scopeKind(state.view.scope) !== "Host" || !all.length;

  /** @param {string} group */
  function toggle(group) {
    const groups = joined.includes(group) ? joined.filter((each) => each !== group) : [...joined, group];
    change(put(state.draft, keys, groups.length ? groups : null));
  }

  redraw(element, [keys, all, joined], () => [
    h("span", { class: "label" }, "Groups"),
    h(
      "div",
      { class: "pills", role: "group", "aria-label": "Groups" },
      all.map((group) =>
        button(group, () => toggle(group), { "aria-pressed": String(joined.includes(group)), "data-id": group }),
      ),
    ),
    joined.length > 1 && h("p", { class: "note" }, `In this order, and the last wins: ${joined.join(", ")}.`),
  ]);
}
