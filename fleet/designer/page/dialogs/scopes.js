// Chooses whom to design for, and adds a host, a group or a project.

/** @import { Keys } from "../model/types.js" */
import { searchBox, textInput } from "../controls/basic.js";
import { button, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { change, goTo, state } from "../model/state.js";
import { put, same, scopesOf } from "../model/tables.js";
import { matching } from "../search.js";
import { counted, projectOf, scopeKind, scopeName } from "../words.js";
import { labelled, openDialog } from "./dialog.js";
import { checkNew, openForm } from "./form.js";

const MOST_LISTED = 100;

export function chooseScope() {
  const list = h("div", { class: "scope-list" });
  const search = searchBox("Find a group, host or project", draw, list);
  const adders = Object.entries({ Group: addGroup, Host: addHost, Project: addProject }).map(([what, add]) =>
    button([icon("plus"), what], () => leave(add), { "aria-label": `Add a ${what.toLowerCase()}` }),
  );
  const dialog = openDialog("Design for", [search, list], adders);
  search.focus();
  const hosts = state.view.wall.filter(({ scope }) => !projectOf(scope));
  const byTable = Map.groupBy(hosts, ({ scope }) => String(scope));
  /** @param {Keys} scope */
  const hostsOf = (scope) => byTable.get(String(scope)) ?? [];
  draw();

  /** @param {() => void} then */
  function leave(then) {
    dialog.close();
    then();
  }

  function draw() {
    const found = matching(scopesOf(state.draft), search.value, (scope) => ({
      names: [scope.at(-1) ?? "", ...hostsOf(scope).flatMap(({ host, label }) => [host, label])],
      texts: [scopeKind(scope), scopeName(scope)],
    }));
    const more = found.length - MOST_LISTED;
    const note = more > 0 ? `Search to see the other ${more.toLocaleString("en")}.` : !found.length && "None found.";
    fill(list, found.slice(0, MOST_LISTED).map(entry), note && h("p", { class: "note" }, note));
  }

  /** @param {Keys} scope */
  function entry(scope) {
    const members = hosts.filter(({ groups }) => groups.includes(scope[1]));
    const size = scopeKind(scope) === "Group" && counted(members.length, "host");
    const [best] = matching(hostsOf(scope), search.value, ({ host, label }) => ({ names: [host, label], texts: [] }));
    return button(
      [h("span", { class: "tag" }, scopeKind(scope)), " ", scopeName(scope), " ", h("small", {}, size)],
      () => leave(() => goTo(scope, best?.host)),
      { class: "quiet", "aria-current": String(same(scope, state.scope)) },
    );
  }
}

export function addHost() {
  add("host", "Name", "The name that ssh knows it by, or a range such as ci-[01:12].", ["hosts"]);
}

function addGroup() {
  add("group", "Name", "A host joins it under Groups, in the host's own look.", ["groups"]);
}

function addProject() {
  const owner = projectOf(state.scope) ? state.scope.slice(0, -2) : state.scope;
  const help = `Inside it, ${scopeName(owner)} can show another look. Start it with / or ~/.`;
  add("project", "Directory", help, [...owner, "projects"]);
}

/** @param {string} what @param {string} label @param {string} help @param {Keys} section */
function add(what, label, help, section) {
  const name = textInput({ required: true });
  openForm(`Add a ${what}`, [labelled(label, name, help)], "Add", async () => {
    const scope = [...section, name.value.trim()];
    await checkNew(put(state.draft, scope, {}), scope);
    return () => change(put(state.draft, scope, {}), { scope, host: null, selected: null });
  });
}
