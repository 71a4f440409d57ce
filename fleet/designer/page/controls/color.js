// A colour: typed as the inventory spells it, or picked from the terminal's 256.

/** @import { Control, Wiring } from "./field.js" */
import { button, h } from "../dom.js";
import { openDialog } from "../dialogs/dialog.js";
import { state } from "../model/state.js";
import { textInput } from "./basic.js";

const GRID_COLUMNS = 18;

/** @param {Wiring} wiring @returns {Control} */
export function colorControl({ field, label, aria, set }) {
  const input = textInput({ ...aria, placeholder: "automatic" });
  const swatch = button(null, pick, { class: "swatch", "aria-label": `Pick ${label.toLowerCase()}` });
  const mayBeEmpty = field.choices?.includes(""); // which takes an inherited colour away
  input.addEventListener("input", () => set(input.value || mayBeEmpty ? spelled(input.value) : null, true));
  input.addEventListener("blur", () => (input.value ||= shown));
  let shown = "";

  function pick() {
    /** @param {string} name */
    const take = (name) => {
      dialog.close();
      set(spelled(name));
    };
    const dialog = openDialog(label, colorChoices(field.choices ?? [], take));
  }

  /** @param {unknown} value */
  function show(value) {
    shown = String(value ?? "");
    // Someone who has emptied the field is about to type, and does not want the inherited value back yet.
    const emptied = document.activeElement === input && !input.value;
    if (input.value !== shown && !emptied) input.value = shown;
    input.placeholder = shown || "automatic";
    const name = shown.trim().toLowerCase();
    const hex = /^#[0-9a-f]{6}$/.test(name) ? name : state.catalogue.colors.find((each) => each.name === name)?.hex;
    swatch.style.background = hex ?? "";
  }

  return { element: h("div", { class: "joined" }, swatch, input), show };
}

/** @param {string} text */
function spelled(text) {
  return /^(0|[1-9]\d{0,2})$/.test(text) ? Number(text) : text;
}

/** @param {string[]} words what the key takes besides colours @param {(name: string) => void} take */
function colorChoices(words, take) {
  const { colors } = state.catalogue;
  const named = colors.slice(0, 16);
  const numbered = colors.slice(-240);
  // The colour cube as two bands of three squares, which keeps neighbouring shades together; then the greys.
  const cube = Array.from({ length: 216 }, (_, cell) => {
    const [row, column] = [Math.floor(cell / GRID_COLUMNS), cell % GRID_COLUMNS];
    const red = 3 * Math.floor(row / 6) + Math.floor(column / 6);
    return numbered[36 * red + 6 * (row % 6) + (column % 6)];
  });
  return [
    h("div", { class: "pills" }, words.map((word) => button(word || "no colour of its own", () => take(word)))),
    h("h3", {}, "The terminal's own"),
    grid("Named colours", named, 16, take),
    h("h3", {}, "The same in every terminal"),
    grid("Numbered colours", [...cube, ...numbered.slice(216)], GRID_COLUMNS, take),
  ];
}

/**
 * One stop for Tab; the arrow keys move inside it.
 * @param {string} label @param {{name: string, hex: string}[]} colors @param {number} columns
 * @param {(name: string) => void} take
 */
function grid(label, colors, columns, take) {
  /** @type {Record<string, number>} */
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  /** @type {HTMLButtonElement[]} */
  const cells = colors.map(({ name, hex }, index) =>
    button(null, () => take(name), {
      "aria-label": name,
      title: name,
      tabindex: index ? -1 : 0,
      "--color": hex,
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (!(event.key in steps)) return;
        event.preventDefault();
        cells[index + steps[event.key]]?.focus();
      },
    }),
  );
  return h("div", { class: "color-grid", role: "group", "aria-label": label, "--columns": columns }, cells);
}
