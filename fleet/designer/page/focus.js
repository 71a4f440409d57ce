// Keeps the keyboard's place when the element that has it goes, as after an undo.

import { byId } from "./dom.js";

/** A function to call after each redraw. */
export function focusKeeper() {
  /** @type {{element: HTMLElement, area: HTMLElement, taken?: boolean} | null} */
  let last = null;
  addEventListener("pointerdown", () => (last = null));
  addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement) || target.closest("dialog")) return;
    last = { element: target, area: target.closest("section, header") ?? byId("board") };
  });

  return () => {
    if (!last) return;
    // A field that the user has left, as by closing a phone's keyboard, must not take the focus back.
    last.taken ||= last.area.inert || !isUsable(last.element);
    const focused = document.activeElement;
    if (!last.taken || last.area.inert || (focused && focused !== document.body && isUsable(focused))) return;
    [last.element, last.area, byId("board")].find(isUsable)?.focus({ preventScroll: true });
  };
}

/** @param {Element} element */
function isUsable(element) {
  return element.checkVisibility() && !element.matches(":disabled");
}
