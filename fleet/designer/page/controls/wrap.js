// `wrap`: what follows the host and its badge.

/** @import { Control, Wiring } from "./field.js" */
import { h } from "../dom.js";
import { isTable } from "../model/tables.js";
import { showText, textInput } from "./basic.js";

const WAYS = {
  layout: "Nothing: show the rows",
  existing: "The host's existing line",
  command: "A status line command",
  file: "A script beside the inventory",
};
/** @type {Record<string, string>} */
const EXAMPLES = { command: "npx -y ccstatusline", file: "lines/mine.sh" };

/** @param {Wiring} wiring @returns {Control} */
export function wrapControl({ aria, set }) {
  const options = Object.entries(WAYS).map(([value, title]) => h("option", { value }, title));
  const way = h("select", { ...aria, onchange: choose }, options);
  const detail = textInput({ oninput: () => set({ [way.value]: detail.value }, true) });

  async function choose() {
    await set(way.value in EXAMPLES ? { [way.value]: "" } : way.value === "existing" && "existing");
    // The box for a command or a file has just appeared, perhaps below the panel's edge.
    if (!detail.hidden) detail.scrollIntoView({ block: "center" });
  }

  /** @param {unknown} value */
  function show(value) {
    const existing = String(value).trim().toLowerCase() === "existing";
    way.value = isTable(value) ? Object.keys(value)[0] : existing ? "existing" : "layout";
    detail.hidden = !isTable(value);
    detail.placeholder = EXAMPLES[way.value] ?? "";
    detail.setAttribute("aria-label", `The wrapped ${way.value}`);
    showText(detail, isTable(value) ? value[way.value] : "");
  }

  return { element: h("div", { class: "stack" }, way, detail), show };
}
