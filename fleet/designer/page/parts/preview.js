// The real script's output, under the client's prompt.

/** @import { Drawing, Preview } from "../model/types.js" */
import { buttonsControl } from "../controls/basic.js";
import { pastePayload } from "../dialogs/payload.js";
import { fill, h, picture, redraw } from "../dom.js";
import { currentRows, segmentNamed } from "../model/layouts.js";
import { nameAt, positions } from "../model/rows.js";
import { setTerminal, state, update } from "../model/state.js";
import { explained, labelOf, projectOf } from "../words.js";

const PASTE = "paste";
const PASTED = "pasted";

/** @param {HTMLElement} root */
export function preview(root) {
  const controls = terminalControls();
  const subject = h("span", { class: "note" });
  const screen = h("div", { class: "screen", tabindex: 0, role: "group", "aria-label": "The terminal" });
  const remark = h("p", { class: "note remark" });
  fill(root, h("div", { class: "section-head" }, h("h2", {}, "Preview"), subject, controls.element), screen, remark);

  return () => {
    const { drawing, trouble, subject: shown } = state.view;
    const selected = state.selected && nameAt(currentRows(), state.selected);
    controls.update();
    subject.textContent = `${shown.real ? shown.title : "An example host"} · ${shown.agent}`;
    remark.textContent = remarks().join(" ");
    redraw(screen, [drawing, trouble, selected, state.terminal.light], () =>
      drawing
        ? terminal(drawing, selected)
        : h("p", { class: "banner bad" }, trouble && `${trouble.place}: ${explained(trouble)}`),
    );
  };
}

/** Why the line may not look as the form says. */
function remarks() {
  const { subject } = state.view;
  const inProject = state.terminal.payload === null && state.terminal.scenario !== "empty";
  const own = new Intl.ListFormat("en-GB").format(subject.overrides.map((key) => labelOf(key).toLowerCase()));
  return [
    own && `Overridden for ${subject.title}: ${own}.`,
    subject.colorFrom && `${subject.host} has the colour that ${subject.colorFrom} pins, since they share a label.`,
    projectOf(state.view.scope) && !inProject && "Here the payload's directory decides whether the project shows.",
    state.view.drawing?.wrapped && "The wrapped line runs only on the host, so a placeholder stands for it.",
  ].filter(Boolean);
}

/** @param {Preview} drawing @param {string | null | undefined} selected */
function terminal(drawing, selected) {
  const spots = drawing.spots.map((spot) =>
    h("span", {
      class: spot.segment === selected ? "spot selected" : "spot",
      title: spot.segment,
      "--row": spot.row,
      "--column": spot.column,
      "--cells": spot.cells,
      onclick: () => select(spot.segment),
    }),
  );
  return h(
    "div",
    { class: state.terminal.light ? "terminal light" : "terminal", "--columns": drawing.width },
    h("div", { class: "prompt", "aria-hidden": "true" }),
    drawing.wrapped && [line(drawing.wrapped), h("p", { class: "otherwise" }, "If that line fails or is empty:")],
    h("div", { class: "footer" }, line(drawing), spots),
  );
}

/** @param {Drawing} drawing */
export function line({ svg, rows, width }) {
  return h("div", { class: "line", role: "img", "aria-label": rows.join("\n"), "--columns": width }, picture(svg));
}

/** @param {string} name */
function select(name) {
  const rows = currentRows();
  update({ selected: positions(rows).find((at) => segmentNamed(nameAt(rows, at) ?? "")?.name === name) ?? null });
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
