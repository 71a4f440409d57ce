// What the user must know before going on.

/** @import { Child } from "../dom.js" */
import { review } from "../dialogs/save.js";
import { addHost } from "../dialogs/scopes.js";
import { button, h, redraw } from "../dom.js";
import { loadAgain } from "../model/session.js";
import { change, history, savedValue, state, unsaved } from "../model/state.js";
import { put, same, tableAt } from "../model/tables.js";
import { travel } from "../model/travel.js";
import { counted, explained } from "../words.js";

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
        button("Write it", review),
      ),
    );
  };
}

/** What stops a save floats, so it is in sight wherever the page is scrolled to. @param {HTMLElement} root */
export function alarms(root) {
  return () => {
    const { serverGone, fileChanged, file, view } = state;
    redraw(root, [serverGone, fileChanged, view.mistakes, history.past.length > 0], () => {
      if (serverGone) {
        const text = "The designer has stopped. This browser keeps your changes: run ";
        return banner("bad", [text, h("code", {}, file.restart), " and open its address."]);
      }
      return [
        fileChanged &&
          banner("caution", "The inventory has changed on disk.", button("Load it, and keep my changes", loadAgain)),
        view.mistakes.length > 0 && mistakes(),
      ];
    });
  };
}

function mistakes() {
  const [first, ...rest] = state.view.mistakes;
  const place = first.place.replace(/^.*?: (?=\[)/, "");
  const more = rest.length > 0 && ` (and ${counted(rest.length, "more mistake")})`;
  // Undo would first take back all that came after the mistake. But a new layout or segment needs its keys.
  const needed = ["layouts", "segments"].includes(first.keys[0]) && !savedValue(first.keys.slice(0, 2));
  const isOneEdit = !needed && unsaved().edits.some(({ keys }) => same(keys, first.keys));
  const takeBack = () => change(put(state.draft, first.keys, savedValue(first.keys) ?? null));
  return banner(
    "bad mistaken",
    ["This cannot be saved. ", h("code", {}, place), `: ${explained(first)}`, more],
    isOneEdit
      ? button("Take it back", takeBack)
      : history.past.length > 0 && button("Undo", () => travel("past"), { "aria-label": "Undo the last change" }),
  );
}

/** @param {string} style @param {Child | Child[]} text @param {Child[]} actions */
function banner(style, text, ...actions) {
  return h("div", { class: `banner ${style}` }, h("p", {}, text), actions);
}
