// What the user must know before going on.

/** @import { Child } from "../dom.js" */
import { review } from "../dialogs/save.js";
import { addHost } from "../dialogs/scopes.js";
import { button, h, redraw } from "../dom.js";
import { loadAgain } from "../model/session.js";
import { state, travel } from "../model/state.js";
import { tableAt } from "../model/tables.js";
import { counted, explained, withCode } from "../words.js";

/** @param {HTMLElement} root */
export function banners(root) {
  return () => {
    const { serverGone, fileChanged, file, view } = state;
    const hasHosts = Object.keys(tableAt(state.draft, ["hosts"])).length > 0;
    redraw(root, [serverGone, fileChanged, file.version, view.mistakes, hasHosts], () => {
      if (serverGone) {
        const again = `\`fleet design --port ${location.port}\``;
        const text = `The designer has stopped. This browser keeps your changes: run ${again} and open its address.`;
        return banner("bad", withCode(text));
      }
      return [
        fileChanged &&
          banner("caution", "The inventory has changed on disk.", button("Load it, and keep my changes", loadAgain)),
        !file.version &&
          banner(
            "info",
            ["There is no inventory yet. Saving writes ", h("code", {}, file.path), "."],
            !hasHosts && button("Add a host", addHost),
            button("Write it", review),
          ),
        view.mistakes.length > 0 && mistakes(),
      ];
    });
  };
}

function mistakes() {
  const [first, ...rest] = state.view.mistakes;
  const place = first.place.replace(/^.*?: (?=\[)/, "");
  const more = rest.length > 0 && ` (and ${counted(rest.length, "more mistake")})`;
  return banner(
    "bad floating",
    ["This cannot be saved. ", h("code", {}, place), `: ${explained(first)}`, more],
    button("Undo", () => travel("past"), { "aria-label": "Undo the last change" }),
  );
}

/** @param {string} style @param {Child | Child[]} text @param {Child[]} actions */
function banner(style, text, ...actions) {
  return h("div", { class: `banner ${style}` }, h("p", {}, text), actions);
}
