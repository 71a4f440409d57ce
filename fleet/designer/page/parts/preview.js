// The real script's output, under the client's prompt.

/** @import { Position } from "../model/rows.js" */
/** @import { Drawing, Preview, Spot } from "../model/types.js" */
import { buttonsControl } from "../controls/basic.js";
import { pastePayload } from "../dialogs/payload.js";
import { fill, h, picture, redraw } from "../dom.js";
import { currentRows, segmentNamed, select, selectedAt } from "../model/layouts.js";
import { nameAt, positions } from "../model/rows.js";
import { setTerminal, state } from "../model/state.js";
import { same } from "../model/tables.js";
import { explained, labelOf, named, projectOf } from "../words.js";

const PASTE = "paste";
const PASTED = "pasted";

/** @param {HTMLElement} root */
export function preview(root) {
  const controls = terminalControls();
  const subject = h("span", { class: "note" });
  const screen = h("div", { class: "screen", tabindex: 0, role: "group", "aria-label": "The terminal" });
  const remark = h("p", { class: "note remark" });
  const caution = h("p", { class: "note remark caution", role: "status" });
  const head = h("div", { class: "section-head" }, h("h2", {}, "Preview"), subject, controls.element);
  fill(root, head, screen, caution, remark);

  return () => {
    const { drawing, trouble, subject: shown } = state.view;
    const selected = selectedAt();
    controls.update();
    subject.textContent = `${shown.real ? shown.title : "An example host"} · ${shown.agent}`;
    remark.textContent = remarks().join(" ");
    redraw(caution, cautions(), () => cautions().join(" "));
    redraw(screen, [drawing, trouble, selected, currentRows(), shown.frame, state.terminal.light], () =>
      drawing
        ? terminal(drawing, selected)
        : h("p", { class: "banner bad" }, trouble && `${trouble.place}: ${explained(trouble)}`),
    );
  };
}

/** Why the line may not look as the form says. */
function remarks() {
  const { subject } = state.view;
  const { payload, scenario } = state.terminal;
  const decides = payload === null ? scenario === "empty" && projectOf(state.view.scope) : subject.hasProjects;
  const own = named(subject.overrides.map((key) => labelOf(key).toLowerCase()), Infinity);
  return [
    own && `Overridden for ${subject.title}: ${own}.`,
    subject.colorFrom && `${subject.host} has the colour that ${subject.colorFrom} pins, since they share a label.`,
    decides && "Here the payload's directory decides whether a project's look shows.",
    state.view.drawing?.wrapped && "The wrapped line runs only on the host, so a placeholder stands for it.",
  ].filter(Boolean);
}

/** What is wrong with the line. */
function cautions() {
  const { drawing } = state.view;
  const lines = [drawing?.wrapped, drawing].flatMap((each) => each ?? []);
  const cutOff = lines.find((each) => each.cutOff)?.cutOff;
  const faint = [...new Set(lines.flatMap((each) => each.faint))].map((words) => `“${words}”`);
  const [shade, remedy] = state.terminal.light ? ["light", "the “light” theme or a darker"] : ["dark", "a lighter"];
  return [
    cutOff && `At ${drawing?.width} columns the ${cutOff} is cut off: set a shorter label.`,
    faint.length && `Faint on a ${shade} terminal: ${named(faint)}. Try ${remedy} colour.`,
  ].filter(Boolean);
}

/** @param {Preview} drawing @param {Position | null} selected */
function terminal(drawing, selected) {
  const spots = drawing.spots.map((spot) =>
    h("span", {
      class: same(positionOf(spot), selected) ? "spot selected" : "spot",
      title: spot.segment,
      "--row": spot.row,
      "--column": spot.column,
      "--cells": spot.cells,
      onclick: () => select(positionOf(spot)),
    }),
  );
  return h(
    "div",
    { class: state.terminal.light ? "terminal light" : "terminal", "--columns": drawing.width },
    h("div", { class: "prompt", "aria-hidden": "true", "--border": state.view.subject.frame }),
    drawing.wrapped && [line(drawing.wrapped), h("p", { class: "otherwise" }, "If that line fails or is empty:")],
    h("div", { class: "footer" }, line(drawing), spots),
  );
}

/** @param {Drawing} drawing */
export function line({ svg, rows, width }) {
  return h("div", { class: "line", role: "img", "aria-label": rows.join("\n"), "--columns": width }, picture(svg));
}

/** Undefined while the preview is older than the rows. @param {Spot} spot */
function positionOf({ segment, nth }) {
  const rows = currentRows();
  return positions(rows).filter((each) => segmentNamed(nameAt(rows, each) ?? "")?.name === segment)[nth];
}

function terminalControls() {
  const pasted = h("option", { value: PASTED, disabled: true }, "Your payload");
  const scenario = h(
    "select",
    { "aria-label": "Scenario", onchange: chooseScenario },
    state.catalogue.scenarios.map(({ name, title }) => h("option", { value: name }, title)),
    pasted,
    h("option", { value: PASTE }, "Paste a payload…"),
  );
  const width = h("input", {
    type: "range",
    min: 30,
    max: 200,
    "aria-label": "Width in columns",
    oninput: () => setTerminal({ width: width.valueAsNumber }),
  });
  const columns = h("span", { class: "columns", "aria-hidden": "true" });
  const shades = [{ name: "Dark" }, { name: "Light" }];
  const shade = buttonsControl("segmented", () => shades)({
    aria: { "aria-label": "Terminal" },
    set: (name) => setTerminal({ light: name === "Light" }),
  });

  function chooseScenario() {
    if (scenario.value !== PASTE) return setTerminal({ scenario: scenario.value, payload: null });
    show();
    pastePayload();
  }

  function show() {
    const { terminal } = state;
    pasted.hidden = terminal.payload === null;
    scenario.value = terminal.payload === null ? terminal.scenario : PASTED;
    width.valueAsNumber = terminal.width;
    columns.textContent = `${terminal.width} cols`;
    shade.show(terminal.light ? "Light" : "Dark");
  }

  const element = h("div", { class: "tools" }, scenario, h("div", { class: "width" }, width, columns), shade.element);
  return { element, update: show };
}
