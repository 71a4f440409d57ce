import { button } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";

// Strokes on a grid of 16 by 16.
const PATHS = {
  undo: "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
  redo: "m10.5 3 3 3-3 3m3-3h-7a3.5 3.5 0 0 0 0 7H9",
  plus: "M8 3.5v9M3.5 8h9",
  close: "m4 4 8 8m0-8-8 8",
  left: "M13 8H3m4-4L3 8l4 4",
  right: "M3 8h10M9 4l4 4-4 4",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  open: "m4.5 6.5 3.5 3.5 3.5-3.5",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  grip: "M6 4v.1M10 4v.1M6 8v.1M10 8v.1M6 12v.1M10 12v.1",
  warning: "M8 2.5 14 13H2zM8 6.5v3M8 11.2v.1",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}

/**
 * @param {keyof typeof PATHS} name
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Record<string, unknown>} attributes
 */
export function iconButton(name, label, onclick, attributes = {}) {
  return button(icon(name), onclick, { class: "quiet square", "aria-label": label, title: label, ...attributes });
}
