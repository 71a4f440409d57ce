// Starts from a line that exists elsewhere, and copies the result out.

/** @import { Edit } from "../model/types.js" */
import { buttonsControl, textArea } from "../controls/basic.js";
import { h } from "../dom.js";
import { showsWrappedLine } from "../model/layouts.js";
import { about, ask, reasonOf } from "../model/server.js";
import { change, state } from "../model/state.js";
import { applied, put } from "../model/tables.js";
import { scopeOwner, toast, withCode } from "../words.js";
import { copyButton, inform, labelled, openDialog } from "./dialog.js";
import { openForm } from "./form.js";

export function importLine() {
  const text = textArea({ rows: 9, required: true, placeholder: String.raw`\u@\h:\w\$ ` });
  const help = "A PS1 or PROMPT, a start-up file that sets one, or ccstatusline's settings.json. Nothing in it is run.";
  const fields = [labelled("A shell prompt, or a ccstatusline configuration", text, help)];
  openForm("Start from a line that you have", fields, "Import", translate, "wide");

  async function translate() {
    /** @type {{layout: string, edits: Edit[], notes: string[]}} */
    const { layout, edits, notes } = await ask("import", { ...about(), text: text.value });
    return () => {
      const { scope } = state;
      if (showsWrappedLine()) notes.push("This project now shows these rows in place of the wrapped line.");
      change(put(applied(state.draft, edits), [...scope, "layout"], layout), { selected: null });
      const done = `Made the layout “${layout}” for ${scopeOwner(scope)}.`;
      if (!notes.length) return toast(done);
      inform("Imported, with differences", done, [h("ul", {}, notes.map((note) => h("li", {}, note)))], "Done");
    };
  }
}

const FORMS = [
  { name: "toml", title: "TOML", help: "This look's tables, for another inventory." },
  { name: "prompt", title: "Prompt", help: "Paste it after `/statusline`, on a machine that fleet does not manage." },
];

export async function exportLine() {
  /** @type {Record<string, string> | string} */
  const texts = await ask("export", { ...about(), scope: state.scope, host: state.host }).catch(reasonOf);
  if (typeof texts === "string") return toast(texts);
  const text = textArea({ rows: 16, readonly: true, "aria-label": "The result" });
  const help = h("p", { class: "note" });
  const mistake = h("p", { class: "mistake" }, state.view.mistakes[0] && "Changes that are mistakes are left out.");
  /** @param {unknown} form */
  const show = (form) => {
    forms.show(form);
    help.replaceChildren(...withCode(FORMS.find(({ name }) => name === form)?.help ?? ""));
    text.value = texts[String(form)];
  };
  const aria = { "aria-label": "Form" };
  const forms = buttonsControl("segmented", () => FORMS, (form) => form.title)({ aria, set: show });
  const copy = copyButton(() => text.value, { class: "primary" });
  show("toml");
  openDialog("Copy the result", [forms.element, help, mistake, text], [copy], "wide");
}
