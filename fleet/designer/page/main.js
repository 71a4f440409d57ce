// Starts the page. model/ holds the draft and talks to the server; each of parts/ draws one area from it.

import { closeOutdated } from "./dialogs/dialog.js";
import { byId, h } from "./dom.js";
import { focusKeeper } from "./focus.js";
import { openSession } from "./model/session.js";
import { state, subscribe } from "./model/state.js";
import { same } from "./model/tables.js";
import { alarms } from "./parts/alarms.js";
import { board } from "./parts/board.js";
import { lookPanel } from "./parts/look-panel.js";
import { palette } from "./parts/palette.js";
import { preview } from "./parts/preview.js";
import { segmentPanel } from "./parts/segment-panel.js";
import { toolbar } from "./parts/toolbar.js";
import { wall } from "./parts/wall.js";

const parts = { toolbar, alarms, preview, board, palette, segment: segmentPanel, look: lookPanel, wall };
const main = /** @type {HTMLElement} */ (document.querySelector("main"));

try {
  await openSession();
  for (const [id, part] of Object.entries(parts)) subscribe(part(byId(id)));
  subscribe(() => main.setAttribute("aria-busy", String(state.waiting)));
  subscribe(holdEdits);
  subscribe(closeOutdated);
  subscribe(focusKeeper());
} catch (error) {
  const reason = error instanceof Error ? error.message : String(error);
  main.replaceChildren(h("p", { class: "banner bad", role: "alert" }, `${reason} Mend that, and reload.`));
}

/** Until the view of a new scope arrives, these show the table before, and an edit would go to that one. */
function holdEdits() {
  const stale = !same(state.scope, state.view.scope);
  for (const id of ["board", "palette", "segment", "look"]) {
    byId(id).inert = stale;
    byId(id).ariaDisabled = stale ? "true" : null;
  }
}
