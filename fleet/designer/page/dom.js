// Makes elements. Strings become text nodes, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An attribute named on… is a listener, and one named --… a CSS variable. False and null leave it out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} attributes
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {(Child | Child[])[]} children */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.flat().filter(Boolean)));
}

/**
 * @param {Child | Child[]} content
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Record<string, unknown>} attributes
 */
export function button(content, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, content);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} markup a picture that the server drew, with its text escaped */
export function picture(markup) {
  return new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills the element anew only if `inputs` changed. The focus goes back to the element with the same data-id.
 * @param {Element} element
 * @param {unknown} inputs
 * @param {() => Child | Child[]} draw
 */
export function redraw(element, inputs, draw) {
  const signature = JSON.stringify(inputs ?? null);
  if (drawnFrom.get(element) === signature) return;
  drawnFrom.set(element, signature);
  const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-id");
  fill(element, draw());
  if (focused) focusOn(element, focused);
}

/** @param {Element} within @param {string} id */
export function focusOn(within, id) {
  const element = within.querySelector(`[data-id="${CSS.escape(id)}"]`);
  if (element instanceof HTMLElement) element.focus();
}

let lastId = 0;

export function newId() {
  return `element-${++lastId}`;
}
