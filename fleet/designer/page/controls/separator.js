// A separator is mostly spaces, which a text field does not show, so the usual ones have buttons.

/** @import { Control, Wiring } from "./field.js" */
import { h } from "../dom.js";
import { buttonsControl, inputControl } from "./basic.js";

const USUAL = [" ", " | ", " · ", " › ", " / "].map((name) => ({ name }));

/** @param {Wiring} wiring @returns {Control} */
export function separatorControl(wiring) {
  const aria = { "aria-label": "Usual separators" };
  const buttons = buttonsControl("segmented", () => USUAL, ({ name }) => name.trim() || "space");
  const controls = [buttons({ aria, set: wiring.set }), inputControl(wiring)];
  return {
    element: h("div", { class: "joined" }, controls.map(({ element }) => element)),
    show: (value) => controls.forEach((control) => control.show(value)),
  };
}
