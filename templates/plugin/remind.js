// Names the host in Claude Code's interface. fleet wrote it, and its next deploy replaces any edit.
// It only draws: it has no hook on a tool call, and the client skips a hook that fails.

/** @import { Elements, Engine, Register } from "./client.d.ts" */
/** @typedef {{ text: string, sgr: string }[]} Name The host, and then its badge if it has one. */

/** Empty if fleet's script is missing. @param {Engine} $ @returns {Promise<Name>} */
async function askName($) {
  const env = { CLAUDE_PROJECT_DIR: await $.session.root() };
  const { stdout } = await $.process.run(["bash", `${$.plugin.root}/hooks/answer.sh`, "module"], { env });
  const lines = stdout.split("\n");
  return [0, 2].map((at) => ({ text: lines[at], sgr: lines[at + 1] })).filter((part) => part.text);
}

/** A foreground colour as the client spells it. @param {string} sgr */
function color(sgr) {
  const [code, , ...values] = sgr.split(";").map(Number);
  return values.length === 3 ? `rgb(${values})` : `ansi256(${values[0] ?? code - (code < 90 ? 30 : 82)})`;
}

/** @param {Elements} elements @param {Name} name */
function row({ Box, Text }, name) {
  const blocks = name.map(({ text, sgr }) =>
    Text({ color: color(sgr), bold: true, inverse: true, children: [` ${text} `] }),
  );
  return Box({ marginTop: 1, children: [Text({ children: blocks })] });
}

/** Its words, each with a space after it, without colours or powerline arrows. @param {string} text */
const words = (text) => `${text.replace(/(\x1b\[[\d;]*m|[\s\ue0b0-\ue0b3])+/g, " ").trim()} `;

/** @type {Register} */
export const register = (on) => {
  /** By the id of the row that shows it. @type {Map<string, Name>} */
  const names = new Map();

  // A full screen leaves no room above a question, so the name becomes the transcript's last row.
  on("ui.render", { component: "Ask" }, async ($, e, next) => {
    const [id, name] = [e.props.tool_use_id.replace(/\W/g, "").slice(-64), await askName($)];
    names.set(id, name);
    if (!name.length || (await $.ui.place({ id })).isPlaced) return next(e);
    const elements = $.ui.resolve(e); // a session takes only 500 such rows
    return elements.Box({ flexDirection: "column", children: [row(elements, name), await next(e)] });
  });

  on("ui.render", { component: "Placed" }, async ($, e, next) => {
    const name = e.props.plugin === $.plugin.name && names.get(e.props.id);
    return name ? row($.ui.resolve(e), name) : next(e);
  });

  on("ui.render", { component: "StatusLine" }, async ($, e, next) => {
    const [here, users] = [await $.settings.read(), await $.settings.read({ source: "user" })];
    if (here.statusLine?.command === users.statusLine?.command) return next(e);
    const [name, line] = [await askName($), e.props.text ?? ""];
    if (words(line).startsWith(words(name.map((part) => part.text).join(" ")))) return next(e);
    const front = name.map(({ text, sgr }, isBadge) => `\x1b[1;${isBadge ? "7;" : ""}${sgr}m${text}\x1b[0m `);
    return next({ ...e, props: { ...e.props, text: front.join("") + line } });
  });
};
