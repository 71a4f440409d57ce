// Every host's line. Only those in view are in the page, and only their scripts are run.

/** @import { Drawing, Edit, WallEntry } from "../model/types.js" */
import { searchBox } from "../controls/basic.js";
import { button, fill, h, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { about, ask, follow, reasonOf } from "../model/server.js";
import { change, goTo, state } from "../model/state.js";
import { applied } from "../model/tables.js";
import { matching } from "../search.js";
import { counted, toast } from "../words.js";
import { line } from "./preview.js";

const ROW_PER_CELL = 22 / 9; // in a line's picture
// These are in pixels.
const [NARROWEST_CELL, WIDEST_CELL] = [7, 9.6];
const CAPTION = 36;
const MARGIN = 100; // drawn beyond each edge, so that a short scroll shows no gap
const TALLEST = 560;
const QUIET_MILLISECONDS = 120; // the main preview goes first

/** @param {HTMLElement} root */
export function wall(root) {
  /** @type {{entry: WallEntry, top: number, height: number}[]} */
  let inView = [];
  /** @type {Map<string, Drawing>} */
  let drawings = new Map();
  let timer = 0;

  const search = searchBox("Find hosts", () => {
    scroller.scrollTop = 0;
    refresh();
  });
  const count = h("span", { class: "note", role: "status" });
  const pin = button([icon("warning"), "Pin colours apart"], pinApart, { class: "caution", hidden: true });
  const nothing = h("p", { class: "note", hidden: true });
  const sheet = h("div", { class: "sheet" });
  const scroller = h("div", { class: "wall", tabindex: 0, role: "group", "aria-label": "Lines" }, sheet);
  scroller.onscroll = refresh;
  scroller.style.maxHeight = `${TALLEST}px`;
  const tools = h("div", { class: "tools" }, pin, search);
  fill(root, h("div", { class: "section-head" }, h("h2", {}, "Every host"), count, tools), scroller, nothing);
  new ResizeObserver(refresh).observe(scroller);

  const fetchLines = follow("lines", linesQuestion, (answer) => {
    drawings = new Map(Object.entries(answer));
    draw();
  });

  /** The preview's, unless that would be too small to read here. */
  function columns() {
    return Math.max(30, Math.min(state.terminal.width, Math.floor(sheet.clientWidth / NARROWEST_CELL)));
  }

  function linesQuestion() {
    const titles = inView.map(({ entry }) => entry.title);
    return titles.length && !state.waiting ? { ...about(), ...state.terminal, width: columns(), titles } : null;
  }

  function refresh() {
    draw();
    clearTimeout(timer);
    timer = setTimeout(fetchLines, QUIET_MILLISECONDS);
  }

  function draw() {
    const entries = state.view.wall;
    const found = matching(entries, search.value, describe);
    const [from, to] = [scroller.scrollTop - MARGIN, scroller.scrollTop + TALLEST + MARGIN];
    scroller.hidden = !found.length;
    search.hidden = !entries.length;
    nothing.hidden = found.length > 0;
    nothing.textContent = entries.length ? "No host matches." : "Each host that you add shows its line here.";
    const cell = Math.min(WIDEST_CELL, sheet.clientWidth / columns());
    let top = 0;
    inView = [];
    for (const entry of found) {
      const height = Math.ceil(CAPTION + entry.rows * cell * ROW_PER_CELL);
      if (top + height > from && top < to) inView.push({ entry, top, height });
      top += height;
    }
    const hosts = (/** @type {WallEntry[]} */ some) => new Set(some.map(({ host }) => host)).size;
    count.textContent = `${search.value ? `${hosts(found)} of ` : ""}${counted(hosts(entries), "host")}`;
    pin.hidden = !entries.some((entry) => entry.clash);
    sheet.style.setProperty("--cell", `${cell}px`);
    sheet.style.height = `${top}px`;
    const shown = inView.map((each) => ({ ...each, drawing: drawings.get(each.entry.title) }));
    redraw(sheet, shown, () => shown.map(tile));
  }

  return () => {
    scroller.classList.toggle("light", state.terminal.light);
    refresh();
  };
}

/** @param {WallEntry} entry */
function describe({ title, host, label, groups, shows, clash }) {
  return { names: [host, label], texts: [title, ...groups, shows, clash && "clash"] };
}

/** @param {{entry: WallEntry, top: number, height: number, drawing?: Drawing}} tile */
function tile({ entry, top, height, drawing }) {
  const caution = [entry.clash, drawing?.cutOff && `${drawing.cutOff} cut off`, drawing?.faint.length && "faint"]
    .filter(Boolean)
    .join(" · ");
  const open = () => goTo(entry.scope, entry.host);
  return h(
    "div",
    { class: entry.inScope ? "tile in-scope" : "tile", "--top": `${top}px`, "--height": `${height}px` },
    h(
      "div",
      { class: "caption" },
      button(entry.title, open, { title: "Design for it", "data-id": entry.title }),
      h("span", { class: "tags" }, [...entry.groups, entry.shows].join(" · ")),
      caution && h("span", { class: "clash", title: caution }, icon("warning"), caution),
    ),
    drawing && line(drawing),
  );
}

async function pinApart() {
  /** @type {{edits: Edit[], summary: string} | string} */
  const answer = await ask("pins", about()).catch(reasonOf);
  if (typeof answer === "string") return toast(answer);
  change(applied(state.draft, answer.edits));
  toast(answer.summary);
}
