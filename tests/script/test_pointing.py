"""The row above a question, from the deployed module and script, with node in the place of the client."""

import json
import os
import subprocess
from pathlib import Path

from fleet.rendering.plugin import MARK, MODULE, PLUGIN_FOLDER, REACHES, plugin_of
from fleet.rendering.script import render, with_hostname
from fleet.rendering.spec import ScriptSpec
from tests.inventory.reading import hosts
from tests.support.needs import need_program
from tests.support.results import write

CLIENT = """
import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";

const { source, root, directory, calls } = JSON.parse(await text(process.stdin));
const { register } = await import(`data:text/javascript,${encodeURIComponent(source)}`);
const [hooks, joined] = [{}, ({ children }) => children.join("")];
register((_, { component }, hook) => (hooks[component] = hook));
const run = async ([name, ...words], { cwd, env, stdin }) =>
  spawnSync(name, words, { cwd, env: { ...process.env, ...env }, input: stdin, encoding: "utf8" });
const $ = {
  plugin: { root },
  fs: { read: (path) => readFile(path, "utf8") },
  process: { run },
  session: { root: async () => directory, cwd: async () => directory },
  ui: { place: async () => ({ isPlaced: false }), resolve: () => ({ Box: joined, Text: joined }) },
};
const rows = [];
for (const input of calls) rows.push(await hooks.Ask($, { props: { tool_use_id: "1", input } }, () => ""));
console.log(JSON.stringify(rows));
"""
INVENTORY = """
[hosts]
vps3 = {badge = "PROD", hostname = "h-1234"}
db = {badge = "PROD", address = "db.example.com"}
app = {address = "203.0.113.9"}
staging = {address = "2001:db8::7", hostname = "app"}
bastion = {}
tunnel = {address = "127.0.0.1", port = 2222}
"nat[1:2]" = {address = "gateway"}
unreached = {}
[hosts.laptop]
badge = "DEV"
remind = true
reaches = ["vps3", "db", "app", "staging", "bastion", "tunnel", "nat1", "laptop"]
[hosts.laptop.projects]
"~/live".badge = "PROD"
"~/live/dev".badge = "DEV"
"~/my app".badge = "QA"
"/srv/api".badge = "PROD"
"""
HERE = " laptop  DEV "
COMMANDS = {
    "vps3 PROD": [
        "ssh vps3 ./migrate",
        "ssh -p 22 -J bastion ann@vps3",
        "mosh -p 60001 --ssh='ssh -p 22' ann@vps3",
        "sftp -P 22 -J bastion -p ann@vps3:/srv",
        "rsync -a . vps3:/srv",
        "scp app vps3:/srv",
        "rsync -ave ssh app ann@vps3:/srv/api",
        "ssh -tp 22 -oUser=ann -o 'ProxyJump bastion' -- VPS3 ls /srv/api",
        "make && timeout 5 /usr/bin/ssh \\\n  'vps3' 'cd app; ls ~/live'",
        "bash -c 'ssh vps3' && echo 'done'",
        "ssh ssh://ann@h-1234:22",
        "ssh vps3 true; ssh vps3 false",
    ],
    "db PROD": [
        "psql -h db.example.com",
        "mysql -u app -hdb",
        "tool --host=db.example.com",
        "PGHOST=db ./migrate",
        "ssh unreached 'pg_dump --host db app'",
    ],
    "app": ["psql postgres://u@203.0.113.9/app", "psql 'postgres://u:p@ss@203.0.113.9:5432/db'", "ssh app"],
    "staging": ["ssh staging 'cd app'", "ssh ann@2001:db8::7", "scp a [2001:db8::7]:/srv"],
    "nat1": ["ssh nat1"],
    "~/live PROD": [
        "rm -r ~/live",
        "cd ../live && ./migrate",
        "cat current/new/file",
        "make --directory=../live",
        "ssh unreached true; touch ~/live/a ~/live/b",
    ],
    "~/my app QA": ['ls "../my app/src"'],
    "/srv/api PROD": ["echo >/srv/api/.env"],
    "vps3 PROD → ~/live PROD": ["scp ~/live/dump vps3:"],
    "": [
        "cd app",
        "rails db:migrate",
        "du -h app",
        "ssh-keygen -R vps3",
        "ssh $HOST",
        "ssh app$n",
        "ssh vps3.example.org",
        "ssh laptop",
        "ssh unreached",
        "ssh -p 2 gateway",
        "psql -h 127.0.0.1",
        "ls ~/live/dev ~/live-old ~/live/../work /srv/api-staging",
        "git commit -m 'Move ~/live'",
        "ssh " * 5000,
        "echo " + "'\"/" * 5000,
    ],
}


def rows_for(calls, text=INVENTORY, directory="work", hostname=""):
    home, host = Path(os.environ["HOME"]), hosts(text)["laptop"]
    files = plugin_of(host, agent := host.agents[0].agent)
    script = with_hostname(render(ScriptSpec.deployed(host, agent)), hostname)
    for name, content in {**files, host.script: script}.items():
        write(home / ".claude" / name, content)
    write(home / "live/dev/file", "")
    (home / "work").mkdir()
    (home / "work/current").symlink_to("../live")
    places = {"root": str(home / ".claude" / PLUGIN_FOLDER), "directory": str(home / directory)}
    given = json.dumps({"source": files[MODULE], "calls": calls, **places})
    node = [need_program("node"), "--input-type=module", "-e", CLIENT]
    return json.loads(subprocess.run(node, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout)


def test_a_command_names_the_hosts_and_projects_that_it_plainly_points_at():
    wanted = {
        command: HERE + (target and f" → {target}") for target, some in COMMANDS.items() for command in some
    }

    rows = rows_for([{"command": command} for command in wanted])

    assert dict(zip(wanted, rows, strict=True)) == wanted


def test_so_do_a_file_and_a_url_but_no_other_argument():
    calls = [
        {"file_path": "/srv/api/new/file"},
        {"notebook_path": "/srv/api/a.ipynb"},
        {"url": "https://db.example.com/admin"},
        {"prompt": "ssh vps3", "command": {"of": "an MCP tool"}, "file_path": 7},
        None,
    ]

    assert rows_for(calls) == [*[f"{HERE} → /srv/api PROD"] * 2, f"{HERE} → db PROD", HERE, HERE]


def test_a_deleted_directory_keeps_its_badge_and_its_own_project_is_not_named_again():
    assert rows_for([{"command": "ls ~/live"}], directory="live/deleted") == [" laptop  PROD "]


def test_on_a_cloned_disk_no_project_has_a_badge_and_the_original_is_another_host():
    [row] = rows_for([{"command": "ls /srv/api; ssh laptop"}], hostname="the-original")

    assert row.endswith("?  → laptop DEV")


def test_without_reaches_no_other_host_is_in_any_file():
    host = hosts(text := "hosts = {laptop.remind = true, far-away = {}}")["laptop"]

    assert "far-away" not in "".join(plugin_of(host, host.agents[0].agent).values())
    assert rows_for([{"command": "ssh far-away"}], text) == [" laptop "]


def test_the_most_hosts_that_an_inventory_takes_can_all_reach_each_other():
    found = hosts('defaults = {remind = true, reaches = "*", color = "cksum"}\n[hosts."h[0000:9999]"]')
    first, last = (plugin_of(found[name], found[name].agents[0].agent) for name in ("h0000", "h9999"))

    assert first[REACHES] is last[REACHES]
    assert first[REACHES].count("\n") == 10_001
    assert all(MARK in text for text in first.values())
