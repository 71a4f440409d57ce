"""The real Claude Code, from npm, with an empty environment, a dummy key, and a dead or mock address."""

import json
import shlex
import shutil

import pytest

from tests.support.needs import TOOLS, need, need_tool
from tests.support.results import write
from tests.support.terminal import Terminal

KEY = "sk-ant-dummy-00000000000000000000000000"

# sshd gives a terminal to the tty group, and drops the session where it may not.
on_a_terminal_of_sshd = pytest.mark.root


def install(host, release):
    program = TOOLS / f"claude-{release}/node_modules/.bin/claude"
    need(program.exists(), f"Claude Code {release} from npm")
    link = host.home / ".local/bin/claude"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(program)
    host.add_program("node", shutil.which("node"))


def machine_with_client(lab, name, home=None):
    """`home` is a folder to mount as root's."""
    machine = lab.machine(name)
    if home:
        machine.mount(home, "/root")
    machine.as_root("mkdir -p /opt/client /etc/claude-code /root/.local/bin")
    machine.mount(need_tool("claude-latest"), "/opt/client")
    machine.as_root("ln -sf /opt/client/node_modules/.bin/claude /root/.local/bin/")
    return machine


def start(lab, host, directory, columns, variables="", *, rows=50, **options):
    return Terminal(command_for(lab, host, directory, variables, **options), columns, rows)


def command_for(lab, host, directory, variables="", *, api=None, arguments=()):
    """It runs the client over ssh, as its user would."""
    (host.home / directory).mkdir(exist_ok=True, parents=True)
    (host.home / "tmp").mkdir(exist_ok=True)
    onboarded = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [KEY[-20:]]},
        "projects": {str(host.home / directory.partition("/")[0]): {"hasTrustDialogAccepted": True}},
    }
    write(host.home / ".claude.json", json.dumps(onboarded))
    command = (
        f'cd ~/{directory} && exec env -i HOME="$HOME" PATH="$PATH" TMPDIR="$HOME/tmp" TERM=xterm-256color '
        f"ANTHROPIC_API_KEY={KEY} ANTHROPIC_BASE_URL={api.url if api else 'http://127.0.0.1:1'} "
        f"DISABLE_AUTOUPDATER=1 CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 "
        f"CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1 {variables} "
        f"~/.local/bin/claude {shlex.join(arguments)}"
    )
    return ["ssh", "-tt", "-F", lab.ssh_config, host.name, command]
