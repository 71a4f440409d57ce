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
 * The second click of a double click does nothing, unless the button `repeats`. It would hit whatever the first
 * one has put under the pointer.
 * @param {Child | Child[]} content
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Record<string, unknown>} attributes
 */
export function button(content, onclick, { repeats = false, ...attributes } = {}) {
  /** @param {MouseEvent} event */
  const once = (event) => (repeats || event.detail < 2) && onclick(event);
  return h("button", { type: "button", onclick: once, ...attributes }, content);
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
 * Fills the element anew only if `inputs` changed. The focus goes back to the element with the same data-id,
 * or to the one that has taken its place.
 * @param {Element} element
 * @param {unknown} inputs
 * @param {() => Child | Child[]} draw
 */
export function redraw(element, inputs, draw) {
  const signature = JSON.stringify(inputs ?? null);
  if (drawnFrom.get(element) === signature) return;
  drawnFrom.set(element, signature);
  const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-id");
  const ids = () => [...element.querySelectorAll("[data-id]")].map((each) => String(each.getAttribute("data-id")));
  const place = focused ? ids().indexOf(focused) : -1;
  fill(element, draw());
  if (focused) focusOn(element, ids().includes(focused) ? focused : (ids()[place] ?? ""));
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
