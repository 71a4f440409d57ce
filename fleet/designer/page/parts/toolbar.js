// The bar at the top: the scope, undo and redo, import, copy and save.

import { exportLine, importLine } from "../dialogs/exchange.js";
import { review } from "../dialogs/save.js";
import { chooseScope } from "../dialogs/scopes.js";
import { button, fill, h, redraw } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { changeCount, state, travel } from "../model/state.js";
import { counted, scopeKind, scopeName } from "../words.js";

/** @param {HTMLElement} root */
export function toolbar(root) {
  const scope = button(null, chooseScope, { class: "scope", "aria-haspopup": "dialog" });
  const undo = iconButton("undo", "Undo", () => travel("past"), { repeats: true });
  const redo = iconButton("redo", "Redo", () => travel("future"), { repeats: true });
  const save = button(null, () => review(), { class: "primary", id: "save" });
  const file = h("span", { class: "file", title: state.file.path }, state.file.path.split("/").at(-1));
  const title = h("h1", {}, h("img", { src: "icon.svg", alt: "" }), "fleet ", h("span", {}, "design"));
  const history = h("div", { class: "history" }, undo, redo);
  const exchange = [button("Import", importLine, { class: "quiet" }), button("Copy", exportLine, { class: "quiet" })];
  fill(root, title, scope, file, history, h("div", { class: "exchange" }, exchange), save);

  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || document.querySelector("dialog[open]")) return;
    if (key === "s") save.click();
    else if (key === "y" || (key === "z" && event.shiftKey)) redo.click();
    else if (key === "z" && !document.activeElement?.matches("[type=search]:not(:placeholder-shown)")) undo.click();
    else return;
    event.preventDefault();
  });

  return () => {
    const changes = changeCount();
    redraw(scope, state.scope, () => [
      h("span", { class: "unseen" }, "Design for: "),
      h("span", { class: "tag" }, scopeKind(state.scope)),
      " ",
      h("strong", {}, scopeName(state.scope)),
      icon("open"),
    ]);
    // A button that is `disabled` would lose the focus.
    undo.ariaDisabled = String(!state.past.length);
    redo.ariaDisabled = String(!state.future.length);
    const nothingToSave = !changes && Boolean(state.file.version);
    save.disabled = nothingToSave || state.serverGone || [...state.view.mistakes, ...state.fileMistakes].length > 0;
    save.textContent = changes ? `Save ${counted(changes, "change")}` : nothingToSave ? "Saved" : "Save";
    document.title = `${changes ? "• " : ""}fleet design`;
  };
}
