// What the user must know before going on.

/** @import { Child } from "../dom.js" */
/** @import { Keys, Mistake } from "../model/types.js" */
import { addHost } from "../dialogs/scopes.js";
import { button, h, redraw } from "../dom.js";
import { about, ask, reasonOf } from "../model/server.js";
import { change, changeCount, savedValue, state, travel, unsaved } from "../model/state.js";
import { get, put, same } from "../model/tables.js";
import { counted, explained, toast } from "../words.js";

/** They float, so that they are in sight wherever the page is scrolled to. @param {HTMLElement} root */
export function alarms(root) {
  return () => {
    const { serverGone, fileMistakes, file, view } = state;
    const isBlank = !file.version && !changeCount();
    redraw(root, [isBlank, serverGone, fileMistakes, view.mistakes, state.past.length > 0], () => {
      if (serverGone) {
        const text = "The designer has stopped. This browser keeps your changes: run ";
        return banner("bad", [text, h("code", {}, file.restart), " and open its address."]);
      }
      const offer = ["There is no inventory yet. Saving writes ", h("code", {}, file.path), "."];
      if (isBlank) return banner("info", offer, button("Add a host", addHost));
      if (fileMistakes.length) return banner("caution", described("The page waits for the file. ", fileMistakes));
      return view.mistakes[0] && banner("bad mistaken", described("This cannot be saved. ", view.mistakes), remedy());
    });
  };
}

/** @param {string} lead @param {Mistake[]} mistakes */
function described(lead, [first, ...rest]) {
  const more = rest.length > 0 && ` (and ${counted(rest.length, "more mistake")})`;
  return [lead, h("code", {}, first.place.replace(/^.*?: (?=\[)/, "")), `: ${explained(first)}`, more];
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

/** Of a list, only the wrong items go, and a saved one that was typed over comes back. @param {Keys} keys */
async function takeBack(keys) {
  const [typed, saved] = [get(state.draft, keys), savedValue(keys)];
  if (!Array.isArray(typed) || keys.at(-1) === "rows") return change(put(state.draft, keys, saved ?? null));
  const old = [saved ?? []].flat();
  const items = [];
  for (const [at, item] of typed.entries()) {
    /** @type {Mistake[]} */
    const mistakes = await ask("check", about(put(state.draft, keys, [item])));
    if (!mistakes.some((each) => same(each.keys, keys))) items.push(item);
    else if (at < old.length && !typed.includes(old[at])) items.push(old[at]);
  }
  change(put(state.draft, keys, items.length && !same(items, typed) ? items : (saved ?? null)));
}

/** @param {string} style @param {Child | Child[]} text @param {Child[]} actions */
function banner(style, text, ...actions) {
  return h("div", { class: `banner ${style}` }, h("p", {}, text), actions);
}
