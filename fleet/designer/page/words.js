// How the page names things.

/** @import { HostList, Keys, Mistake } from "./model/types.js" */
import { byId, fill, h } from "./dom.js";

const TOAST_MILLISECONDS = 6000;
export const SIDES = ["left", "right"];

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {HostList | string[]} list */
export function named(list, most = 3) {
  const { count, names } = Array.isArray(list) ? { count: list.length, names: list } : list;
  const shown = names.slice(0, count === most + 1 ? count : most);
  const rest = count > shown.length ? [counted(count - shown.length, "other")] : [];
  return new Intl.ListFormat("en-GB").format([...shown, ...rest]);
}

/** @param {Keys} scope */
export function projectOf(scope) {
  return scope.length > 2 ? scope[scope.length - 1] : null;
}

/** @param {Keys} scope */
export function scopeKind(scope) {
  if (projectOf(scope)) return "Project";
  return { groups: "Group", hosts: "Host" }[scope[0]] ?? "Defaults";
}

/** @param {Keys} scope */
export function scopeName(scope) {
  const owner = scope[0] === "defaults" ? "all hosts" : scope[1];
  return projectOf(scope) ? `${projectOf(scope)} on ${owner}` : owner;
}

/** As in "Copy it for …". @param {Keys} scope */
export function scopeOwner(scope) {
  return scope.length === 1 ? "the defaults" : scopeName(scope);
}

/** The scope's name, in the letters that the name of a layout or a segment may have. @param {Keys} scope */
export function scopeWord(scope) {
  const name = projectOf(scope)?.split("/").findLast(Boolean) ?? scope[1] ?? "";
  return (name.split(".")[0].match(/[A-Za-z0-9]+/g) ?? ["custom"]).join("-").slice(0, 24);
}

/** @param {import("./model/rows.js").Position} at */
export function described({ row, side, index }) {
  return `row ${row + 1}, ${SIDES[side]} side, place ${index + 1}`;
}

/** The table's header, as the inventory has it. @param {Keys} keys */
export function header(keys) {
  return `[${keys.map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join(".")}]`;
}

/** @param {string} key such as badge_color */
export function labelOf(key) {
  return key[0].toUpperCase() + key.slice(1).replaceAll("_", " ").replace("color", "colour");
}

/** @param {Mistake} mistake */
export function explained({ message, hint }) {
  return hint ? `${message}; ${hint}` : message;
}

/** The catalogue's texts put code between backticks. @param {string} text */
export function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** It joins the one before, since one change may have two things to say. @param {string} text */
export function toast(text) {
  const line = h("p", {}, text);
  const before = byId("toast").lastChild;
  fill(byId("toast"), before?.textContent !== text && before, line);
  setTimeout(() => line.remove(), TOAST_MILLISECONDS);
}
