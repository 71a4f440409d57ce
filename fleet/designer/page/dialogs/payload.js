// Takes a real payload to preview with.

import { textArea } from "../controls/basic.js";
import { Refusal, about, ask } from "../model/server.js";
import { setTerminal, state } from "../model/state.js";
import { explained, withCode } from "../words.js";
import { labelled } from "./dialog.js";
import { openForm } from "./form.js";

export function pastePayload() {
  const text = textArea({ rows: 10, required: true, placeholder: '{"model": {"display_name": "Opus"}}' });
  text.value = state.terminal.payload ?? "";
  const help = withCode("`fleet capture HOST` prints the one that a real session sends.");
  openForm("Paste a payload", [labelled("The client's JSON", text, help)], "Preview it", tryIt, "wide");

  async function tryIt() {
    /** @type {import("../model/types.js").View} */
    const { trouble } = await ask("view", { ...about(), payload: text.value });
    if (trouble) throw new Refusal(0, `${trouble.place} ${explained(trouble)}`);
    return () => setTerminal({ payload: text.value });
  }
}
