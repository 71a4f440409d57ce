// Modal dialogs. The browser keeps the focus inside one, and gives it back when it closes.

/** @import { Child } from "../dom.js" */
import { button, h, newId } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { state } from "../model/state.js";
import { toast, withCode } from "../words.js";

/** @param {string} title @param {Child[]} body @param {Child[]} actions */
export function openDialog(title, body, actions = [], style = "") {
  const heading = h("h2", { id: newId() }, title);
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: style, tabindex: -1, "aria-labelledby": heading.id, onclose: () => dialog.remove() },
    h("div", { class: "dialog-head" }, heading, iconButton("close", "Close", () => dialog.close())),
    h("div", { class: "dialog-body" }, body),
    actions.length > 0 && h("div", { class: "dialog-actions" }, actions),
  );
  const isTyping = document.activeElement?.matches("input[type=text], textarea");
  document.body.append(dialog);
  dialog.showModal();
  // On a button, the next space or Enter that is typed would answer a question unread.
  if (!dialog.querySelector(isTyping ? ":not(button)[autofocus]" : "[autofocus]")) dialog.focus();
  return dialog;
}

let lastDraft = state.draft;

/** A dialog of the style `about-draft` holds only until the file or another tab changes the draft. */
export function closeOutdated() {
  const dialog = document.querySelector("dialog.about-draft[open]");
  if (lastDraft !== state.draft && dialog instanceof HTMLDialogElement) {
    dialog.close();
    toast("Closed an earlier dialog, because the file or another tab has changed what it showed.");
  }
  lastDraft = state.draft;
}

/** @param {string} title @param {string} text @param {Child[]} more */
export function inform(title, text, more = [], answer = "OK") {
  const close = button(answer, () => dialog.close(), { class: "primary", autofocus: true });
  const dialog = openDialog(title, [h("p", {}, withCode(text)), ...more], [close]);
}

/**
 * The index of the answer, of which the last is the safe one; null if the user backs out.
 * @param {string} title @param {string} text @param {string[]} answers
 */
export async function choose(title, text, answers) {
  const buttons = answers.map((answer, index) => {
    const safe = index === answers.length - 1;
    return button(answer, () => dialog.close(String(index)), { class: safe && "primary", autofocus: safe });
  });
  const dialog = openDialog(title, [h("p", {}, withCode(text))], buttons, "about-draft");
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  return dialog.returnValue ? Number(dialog.returnValue) : null;
}

/** @param {string} label @param {HTMLElement} control @param {Child | Child[]} help */
export function labelled(label, control, help = null) {
  control.id ||= newId();
  const name = h("label", { class: "label", for: control.id }, label);
  return h("div", { class: "field" }, name, control, help && h("p", { class: "note" }, help));
}

/** @param {() => string} text @param {Record<string, unknown>} attributes */
export function copyButton(text, attributes = {}) {
  const label = h("span", { "aria-live": "polite" }, "Copy");
  async function copy() {
    label.textContent = await navigator.clipboard.writeText(text()).then(
      () => "Copied",
      () => "Not allowed; select the text",
    );
    setTimeout(() => (label.textContent = "Copy"), 2500);
  }
  return button([icon("copy"), label], copy, attributes);
}
