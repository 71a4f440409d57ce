// Dragging a segment, with pointer events, so that a mouse, a finger and a pen all work.

/** @import { Position } from "../model/rows.js" */
import { byId, h } from "../dom.js";
import { place } from "../model/layouts.js";
import { addSegment } from "../model/segments.js";
import { state, update } from "../model/state.js";

const SLACK_PIXELS = 5; // a click may wander this far
const NEAR_PIXELS = 24; // a drop this close to a row still counts as in it
const SCROLL_EDGE_PIXELS = 48;
const HOLD_MILLISECONDS = 300; // a finger that moves sooner is scrolling

let dragged = false; // since the pointer last went down

/**
 * @template {HTMLElement} Source
 * @param {Source} source @param {string} name @param {Position | null} from null for one from the palette
 */
export function draggable(source, name, from) {
  source.addEventListener("pointerdown", (event) => {
    if (event.isPrimary && event.button === 0) track(event, source, name, from);
  });
  source.addEventListener("touchmove", (event) => dragged && event.preventDefault(), { passive: false });
  // Letting go over the source is also a click on it. One by keyboard has no detail.
  source.addEventListener("click", (event) => dragged && event.detail && event.stopImmediatePropagation(), true);
  return source;
}

/** @param {PointerEvent} start @param {HTMLElement} source @param {string} name @param {Position | null} from */
function track(start, source, name, from) {
  const listening = new AbortController();
  const options = { signal: listening.signal };
  const ghost = h("div", { class: "chip ghost", "aria-hidden": "true" }, name);
  const caret = h("div", { class: "caret" });
  const { draft } = state;
  const byFinger = start.pointerType !== "mouse";
  const mustHold = byFinger && !(start.target instanceof Element && start.target.closest(".grip"));
  const holding = setTimeout(() => source.classList.toggle("held", mustHold), HOLD_MILLISECONDS);
  let pointer = start;
  dragged = false;

  /** A finger may have meant to scroll, so only a mouse removes by letting go. @param {PointerEvent} event */
  function removes({ x, y }) {
    return Boolean(from) && !byFinger && !dropAt(x, y) && !document.elementFromPoint(x, y)?.closest(".screen");
  }

  /** @param {PointerEvent} event */
  function onMove(event) {
    if (!event.isPrimary) return;
    pointer = event;
    if (dragged || Math.hypot(event.x - start.x, event.y - start.y) < SLACK_PIXELS) return;
    if (mustHold && !source.classList.contains("held")) return end();
    dragged = true;
    document.body.append(ghost, caret);
    document.body.classList.add("dragging");
    source.classList.add("lifted");
    eachFrame();
  }

  function eachFrame() {
    if (listening.signal.aborted) return;
    const { x, y } = pointer;
    const drop = dropAt(x, y);
    ghost.style.translate = `${x}px ${y}px`;
    ghost.classList.toggle("leaving", removes(pointer));
    caret.hidden = !drop;
    if (drop) caret.style.translate = `${drop.x}px ${drop.y}px`;
    for (const side of sides()) side.classList.toggle("over", side === drop?.side);
    const scrolled = (y < SCROLL_EDGE_PIXELS ? -8 : 0) + (y > innerHeight - SCROLL_EDGE_PIXELS ? 8 : 0);
    for (const scroller of [window, document.querySelector(".canvas")]) scroller?.scrollBy(0, scrolled);
    requestAnimationFrame(eachFrame);
  }

  /** @param {PointerEvent} event */
  function onUp(event) {
    const to = dropAt(event.x, event.y)?.at ?? null;
    const removing = removes(event);
    end();
    if (!dragged || draft !== state.draft) return; // after an undo on the way, `from` is another segment
    if (to && !from) addSegment(name, to);
    else if (to || removing) place(name, from, to);
  }

  function end() {
    listening.abort();
    clearTimeout(holding);
    source.classList.remove("held");
    if (!dragged) return;
    ghost.remove();
    caret.remove();
    document.body.classList.remove("dragging");
    source.classList.remove("lifted");
    for (const side of sides()) side.classList.remove("over");
    update({});
  }

  addEventListener("pointermove", onMove, options);
  addEventListener("pointerup", onUp, options);
  addEventListener("pointercancel", end, options);
  addEventListener("contextmenu", (event) => byFinger && event.preventDefault(), options);
  addEventListener("keydown", (event) => event.key === "Escape" && end(), options);
}

function sides() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (byId("board").querySelectorAll(".side"))];
}

/** Where a drop at this point would go, and where to draw the caret. @param {number} x @param {number} y */
function dropAt(x, y) {
  /** @param {Element} element */
  function distance(element) {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return Math.hypot(Math.max(left - x, x - right, 0), Math.max(top - y, y - bottom, 0));
  }
  /** @param {Iterable<HTMLElement>} elements */
  const nearest = (elements) => [...elements].reduce((best, each) => (distance(each) < distance(best) ? each : best));
  const row = nearest(byId("board").querySelectorAll("div.row"));
  // On a phone these lie over the rows.
  if (distance(row) > NEAR_PIXELS || document.elementFromPoint(x, y)?.closest(".screen, #segment")) return null;
  const side = nearest(sides().filter((each) => row.contains(each)));
  const chips = [...side.querySelectorAll("button.chip")].map((chip) => chip.getBoundingClientRect());
  // A side may wrap onto several lines.
  const level = Math.max(Math.min(y, (chips.at(-1)?.bottom ?? y) - 1), (chips[0]?.top ?? y) + 1);
  const index = chips.filter((box) => box.bottom < level || (box.top <= level && box.x + box.width / 2 < x)).length;
  const at = { row: Number(side.dataset.row), side: Number(side.dataset.side), index };
  const after = chips[index - 1];
  const box = after ?? chips[0] ?? /** @type {Element} */ (side.querySelector(".add")).getBoundingClientRect();
  return { at, side, x: after ? box.right + 3 : box.left - 3, y: box.top + box.height / 2 };
}
