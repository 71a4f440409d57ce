// Starts the page. model/ holds the draft and talks to the server; each of parts/ draws one area from it.

import { byId, h } from "./dom.js";
import { openSession } from "./model/session.js";
import { state, subscribe } from "./model/state.js";
import { banners } from "./parts/banners.js";
import { board } from "./parts/board.js";
import { lookPanel } from "./parts/look-panel.js";
import { palette } from "./parts/palette.js";
import { preview } from "./parts/preview.js";
import { segmentPanel } from "./parts/segment-panel.js";
import { toolbar } from "./parts/toolbar.js";
import { wall } from "./parts/wall.js";

const parts = { toolbar, banners, preview, board, palette, segment: segmentPanel, look: lookPanel, wall };
const main = /** @type {HTMLElement} */ (document.querySelector("main"));

try {
  await openSession();
  for (const [id, part] of Object.entries(parts)) subscribe(part(byId(id)));
  subscribe(() => main.setAttribute("aria-busy", String(state.waiting)));
} catch (error) {
  const reason = error instanceof Error ? error.message : String(error);
  main.replaceChildren(h("p", { class: "banner bad", role: "alert" }, `${reason} Mend that, and reload.`));
}
