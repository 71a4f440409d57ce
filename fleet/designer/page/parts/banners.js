// What the user must know before going on.

/** @import { Child } from "../dom.js" */
/** @import { Keys, Mistake } from "../model/types.js" */
import { review } from "../dialogs/save.js";
import { addHost } from "../dialogs/scopes.js";
import { button, h, redraw } from "../dom.js";
import { about, ask, reasonOf } from "../model/server.js";
import { change, savedValue, state, travel, unsaved } from "../model/state.js";
import { get, put, same, tableAt } from "../model/tables.js";
import { counted, explained, toast } from "../words.js";

/** At the top of the page. @param {HTMLElement} root */
export function banners(root) {
  return () => {
    const { file } = state;
    const hasHosts = Object.keys(tableAt(state.draft, ["hosts"])).length > 0;
    redraw(root, [file.version, hasHosts], () =>
      !file.version &&
      banner(
        "info",
        ["There is no inventory yet. Saving writes ", h("code", {}, file.path), "."],
        !hasHosts && button("Add a host", addHost),
        button("Write it", () => review()),
      ),
    );
  };
}

/** What stops a save floats, so it is in sight wherever the page is scrolled to. @param {HTMLElement} root */
export function alarms(root) {
  return () => {
    const { serverGone, fileMistakes, file, view } = state;
    redraw(root, [serverGone, fileMistakes, view.mistakes, state.past.length > 0], () => {
      if (serverGone) {
        const text = "The designer has stopped. This browser keeps your changes: run ";
        return banner("bad", [text, h("code", {}, file.restart), " and open its address."]);
      }
      if (fileMistakes.length) return banner("caution", ["The page waits for the file. ", ...described(fileMistakes)]);
      return view.mistakes.length > 0 && banner("bad mistaken", ["This cannot be saved. ", ...described(view.mistakes)], remedy());
    });
  };
}

/** @param {Mistake[]} mistakes */
function described([first, ...rest]) {
  const more = rest.length > 0 && ` (and ${counted(rest.length, "more mistake")})`;
  return [h("code", {}, first.place.replace(/^.*?: (?=\[)/, "")), `: ${explained(first)}`, more];
}

function remedy() {
  const { keys } = state.view.mistakes[0];
  // Undo would first take back all that came after the mistake. But a new layout or segment needs its keys.
  const needed = ["layouts", "segments"].includes(keys[0]) && !savedValue(keys.slice(0, 2));
  if (!needed && unsaved().edits.some((edit) => same(edit.keys, keys))) {
    return button("Take it back", () => takeBack(keys).catch((error) => toast(reasonOf(error))));
  }
  return state.past.length > 0 && button("Undo", () => travel("past"), { "aria-label": "Undo the last change" });
}

/** Of a list, only the wrong items go, and a saved item that one of them was typed over comes back. @param {Keys} keys */
async function takeBack(keys) {
  const [typed, saved] = [get(state.draft, keys), savedValue(keys)];
  if (!Array.isArray(typed) || keys.at(-1) === "rows") return change(put(state.draft, keys, saved ?? null));
  const old = [saved ?? []].flat();
  const items = [];
  for (const [at, item] of typed.entries()) {
    /** @type {{mistakes: Mistake[]}} */
    const { mistakes } = await ask("check", about(put(state.draft, keys, [item])));
    if (!mistakes.some((each) => same(each.keys, keys))) items.push(item);
    else if (at < old.length && !typed.includes(old[at])) items.push(old[at]);
  }
  change(put(state.draft, keys, items.length && !same(items, typed) ? items : (saved ?? null)));
}

/** @param {string} style @param {Child | Child[]} text @param {Child[]} actions */
function banner(style, text, ...actions) {
  return h("div", { class: `banner ${style}` }, h("p", {}, text), actions);
}
