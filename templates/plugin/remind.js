// Names the host in Claude Code's interface. fleet wrote it, and its next deploy replaces any edit.
// It only draws: it has no hook on a tool call, and the client skips a hook that fails.

/** @import { Call, Elements, Engine, Register } from "./client.d.ts" */
/** @typedef {string[]} Place A host or a project: its name, a colour, its badge, and that one's colour. */

const WORD = /(?:"[^"]*"|'[^']*'|[^\s;&|()<>"'`])+/g;
/** A program's name and its arguments. The ssh of `rsync -e ssh` has no arguments of its own. */
const program = (/** @type {string} */ names) =>
  new RegExp(String.raw`(?<![\w.-]|(?:-\w*e|--rsh)[ =]["']?)(${names})(?=((?:[ \t]+${WORD.source}){1,200}))`, "g");
const LOGIN = program("ssh|mosh|sftp");
const COPY = program("scp|rsync");
// For most other programs -h is a switch: `du -h app`.
const DATABASE = program(String.raw`psql|pg_\w+|createdb|dropdb|mysql\w*|mariadb[\w-]*|mongo\w*|redis-cli`);
/** The options whose value is the next word, also after switches, as in `-tp 22`. @type {Record<string, RegExp>} */
const OPTION_WITH_VALUE = {
  ssh: /^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$/,
  sftp: /^-[46AaCfNpqrv]*[BbcDFiJloPRSsX]$/,
  mosh: /^(-p|--port|--ssh|--server)$/,
};
const URL_OR_HOST_OPTION = /(?:\w:\/\/|--host[ \t]+|\b(?:pg)?host=)["']?([^\s;&|()<>"'`/]+)/gi;

/** Without their quotes. @param {string} text */
const wordsOf = (text) => (text.match(WORD) ?? []).map((word) => word.replace(/["']/g, ""));

/** Each word of the call that stands where a machine's name does, such as `ann@vps3:/srv`. @param {string} text */
function* destinations(text) {
  for (const [, name, rest] of text.matchAll(LOGIN)) {
    const [words, hasValue] = [wordsOf(rest), OPTION_WITH_VALUE[name]];
    yield words.find((word, at) => !word.startsWith("-") && !hasValue.test(words[at - 1] ?? "")) ?? "";
  }
  for (const [, , rest] of text.matchAll(COPY)) yield* wordsOf(rest).filter((word) => /^[^/]+:/.test(word));
  for (const [, , rest] of text.matchAll(DATABASE)) yield /\s-h\s*["']?([^\s"']+)/.exec(rest)?.[1] ?? "";
  for (const [, word] of text.matchAll(URL_OR_HOST_OPTION)) yield word;
}

/** @param {Call} call */
const textOf = (call) => String(call.command ?? call.url ?? "").replaceAll("\\\n", " ");

/** The machines that the call names, without user, port or path. @param {Call} call */
function machinesOf(call) {
  const host = /^(?:[^/]*@)?(?:\[(.+?)\]|([\da-f:]+:[\da-f]*:[\da-f]+$|[^\s:/?,]*))/;
  return [...destinations(textOf(call))].map((word) => host.exec(word.toLowerCase())?.slice(1).join(""));
}

/** Its file, or the words of its command that stay on this machine. @param {Call} call */
function pathsOf(call) {
  let text = call.command ? textOf(call) : "";
  for (const [, name, rest] of text.matchAll(LOGIN)) text = text.replace(name + rest, "");
  const words = wordsOf(text).map((word) => word.replace(/^[\w-]+=/, ""));
  const paths = new Set([String(call.file_path ?? call.notebook_path ?? ""), ...words]);
  return [...paths].filter((path) => /^.{1,1024}$/.test(path)).slice(0, 1000);
}

/** This host, and the projects in which the paths lie. Empty without fleet's script.
 * @param {Engine} $ @param {string[]} paths @returns {Promise<Place[]>} */
async function askScript($, paths) {
  const env = { CLAUDE_PROJECT_DIR: await $.session.root(), FLEET_DIRECTORY: await $.session.cwd() };
  const stdin = paths.map((path) => `${path}\n`).join("");
  // No program starts in a directory that has been deleted.
  const { stdout } = await $.process.run(["bash", `${$.plugin.root}/hooks/answer.sh`, "module"], { cwd: "/", env, stdin });
  const [mark, ...lines] = stdout.split("\n");
  return mark === "fleet-name" ? [lines.slice(0, 4), ...lines.slice(4, -1).map((line) => line.split("\t"))] : [];
}

/** This host, and then each other place that the call points at. @param {Engine} $ @param {Call} call */
async function placesOf($, call) {
  const [here, ...projects] = await askScript($, pathsOf(call));
  if (!here) return [];
  const machines = new Set(machinesOf(call));
  const table = machines.size ? await $.fs.read(`${$.plugin.root}/hooks/reaches.tsv`).catch(() => "") : "";
  const hosts = table.split("\n").map((line) => line.split("\t"));
  const others = [
    ...hosts.filter(([label, , , , ...names]) => label !== here[0] && names.some((name) => machines.has(name))),
    ...projects.filter(([, , badge]) => badge && badge !== here[2]),
  ];
  return [here, ...new Map(others.map((place) => [`${place[0]} ${place[2]}`, place])).values()];
}

/** A foreground colour as the client spells it. @param {string} sgr */
function color(sgr) {
  const [code, , ...values] = sgr.split(";").map(Number);
  return values.length === 3 ? `rgb(${values})` : `ansi256(${values[0] ?? code - (code < 90 ? 30 : 82)})`;
}

/** @param {Elements} elements @param {Place[]} places */
function row({ Box, Text }, [here, ...others]) {
  /** @param {string} text @param {string} sgr */
  const paint = (text, sgr, inverse = true) => Text({ color: color(sgr), bold: true, inverse, children: [text] });
  const children = [
    paint(` ${here[0]} `, here[1]),
    ...(here[2] ? [paint(` ${here[2]} `, here[3])] : []),
    ...others.flatMap(([name, sgr, badge, badgeSgr]) => [
      " → ",
      paint(name, sgr, false),
      ...(badge ? [" ", paint(badge, badgeSgr)] : []),
    ]),
  ];
  return Box({ marginTop: 1, children: [Text({ children })] });
}

/** Its words, each with a space after it, without colours or powerline arrows. @param {string} text */
const plain = (text) => `${text.replace(/(\x1b\[[\d;]*m|[\s\ue0b0-\ue0b3])+/g, " ").trim()} `;

/** @type {Register} */
export const register = (on) => {
  /** By the id of the row that shows them. @type {Map<string, Place[]>} */
  const rows = new Map();

  // A full screen leaves no room above a question, so the name becomes the transcript's last row.
  on("ui.render", { component: "Ask" }, async ($, e, next) => {
    const [id, places] = [e.props.tool_use_id.replace(/\W/g, "").slice(-64), await placesOf($, e.props.input ?? {})];
    if (!places.length) return next(e);
    rows.set(id, places);
    if ((await $.ui.place({ id })).isPlaced) return next(e);
    const elements = $.ui.resolve(e); // a session takes only 500 such rows
    return elements.Box({ flexDirection: "column", children: [row(elements, places), await next(e)] });
  });

  on("ui.render", { component: "Placed" }, async ($, e, next) => {
    const places = e.props.plugin === $.plugin.name && rows.get(e.props.id);
    return places ? row($.ui.resolve(e), places) : next(e);
  });

  on("ui.render", { component: "StatusLine" }, async ($, e, next) => {
    const [here, users] = [await $.settings.read(), await $.settings.read({ source: "user" })];
    if (here.statusLine?.command === users.statusLine?.command) return next(e);
    const [[name, sgr, badge, badgeSgr] = []] = await askScript($, []);
    const line = e.props.text ?? "";
    if (!name || plain(line).startsWith(plain(`${name} ${badge}`))) return next(e);
    const front = `\x1b[1;${sgr}m${name}\x1b[0m ${badge && `\x1b[1;7;${badgeSgr}m${badge}\x1b[0m `}`;
    return next({ ...e, props: { ...e.props, text: front + line } });
  });
};
