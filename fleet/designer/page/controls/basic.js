// The plain controls.

/** @import { Child } from "../dom.js" */
/** @import { Control, Wiring } from "./field.js" */
import { button, h, redraw } from "../dom.js";
import { meant, same } from "../model/tables.js";

/** @param {Wiring} wiring @returns {Control} */
export function inputControl({ field, aria, set }) {
  const [min, max] = field.bounds ?? [];
  const type = field.control === "number" ? "number" : "text";
  // An input would drop the line breaks of a command.
  const element = field.key === "command" ? textArea({ ...aria, rows: 3 }) : textInput({ ...aria, type, min, max });
  element.addEventListener("input", () => {
    set(type === "number" && /^\d+$/.test(element.value) ? Number(element.value) : element.value, true);
  });
  return { element, show: (value) => showText(element, value) };
}

/** A list of texts, one to a line. @param {Wiring} wiring @returns {Control} */
export function listControl({ aria, set }) {
  const element = textArea({ ...aria, rows: 2, placeholder: "One on each line" });
  const typed = () => element.value.split("\n").flatMap((line) => line.trim() || []);
  element.addEventListener("input", () => set(typed(), true));
  /** @param {unknown} value */
  function show(value) {
    if (!same([value].flat(), typed())) element.value = [value].flat().join("\n");
  }
  return { element, show };
}

const VERBATIM = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };

/** @param {Record<string, unknown>} attributes */
export function textInput(attributes) {
  return h("input", { type: "text", ...VERBATIM, ...attributes });
}

/** Enter takes the best match. @param {string} label @param {() => void} oninput @param {HTMLElement} [matches] */
export function searchBox(label, oninput, matches) {
  const box = textInput({ type: "search", placeholder: label, "aria-label": label, "data-id": "search", oninput });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !box.value) return;
    event.preventDefault();
    matches?.querySelector("button")?.click();
  });
  return box;
}

/** @param {Record<string, unknown>} attributes */
export function textArea(attributes) {
  return h("textarea", { ...VERBATIM, ...attributes });
}

/** Setting the same text again would move the caret. @param {{value: string}} input @param {unknown} value */
export function showText(input, value) {
  const text = String(value ?? "");
  if (input.value !== text) input.value = text;
}

/** @param {Wiring} wiring @returns {Control} */
export function switchControl({ aria, set }) {
  const element = h("input", { type: "checkbox", role: "switch", ...aria, onchange: () => set(element.checked) });
  return { element, show: (value) => (element.checked = asSwitch(value ?? false) ?? String(value) !== "0") };
}

/** Undefined unless it is one of an inventory's words for on and off. @param {unknown} value */
export function asSwitch(value) {
  const word = String(value).trim().toLowerCase();
  return /^(true|yes|on|false|no|off)$/.test(word) ? /^(true|yes|on)$/.test(word) : undefined;
}

/** @param {Wiring} wiring @returns {Control} */
export function choiceControl(wiring) {
  return buttonsControl("segmented", () => (wiring.field.choices ?? []).map((name) => ({ name })))(wiring);
}

/**
 * One button for each choice, of which one is pressed.
 * @template {{name: string}} Choice
 * @param {string} style the group's class
 * @param {() => Choice[]} choices
 * @param {(choice: Choice) => Child | Child[]} content
 * @returns {(wiring: Pick<Wiring, "aria" | "set">) => Control}
 */
export function buttonsControl(style, choices, content = (choice) => choice.name) {
  return ({ aria, set }) => {
    const element = h("div", { class: style, role: "group", ...aria });
    /** @param {unknown} value */
    function show(value) {
      const chosen = meant(value, choices().map(({ name }) => name));
      redraw(element, [chosen, choices()], () =>
        choices().map((choice) =>
          button(content(choice), () => set(choice.name), {
            "aria-pressed": String(choice.name === chosen),
            "data-id": choice.name,
          }),
        ),
      );
    }
    return { element, show };
  };
}
