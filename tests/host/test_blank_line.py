"""Causes of a blank line that lie outside fleet's own files: other settings, trust, the client."""

import json
from dataclasses import dataclass

import pytest

from tests.support.results import client_of, report, write

THEIRS = {"statusLine": {"type": "command", "command": "touch ~/ran"}}


@dataclass
class Places:
    name: str
    folder: str
    managed: str
    trust: str


AGENTS = [
    Places("claude", ".claude", "etc/claude-code", ".claude.json"),
    Places("verboo", ".verboo", "etc/verboo-code", ".verboo/.config.json"),
]
both_agents = pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: agent.name)


@pytest.fixture
def agent():
    return AGENTS[0]


@pytest.fixture
def host(lab, web, agent):
    """Deployed, with one trusted project."""
    web.stand_in("verboo", "echo 0.15.16")
    lab.inventory(f'[hosts.web-01]\nagents = ["{agent.name}"]\nprojects."~/src/api".badge = "API"')
    (web.home / "src/api").mkdir(parents=True)
    trust(web, agent, "src/api")
    assert report(lab, "deploy").status == "changed"
    return web


def save(path, values):
    write(path, json.dumps(values))


def trust(host, agent, *folders):
    projects = {str(host.home / folder): {"hasTrustDialogAccepted": True} for folder in folders}
    projects = {"/gone": None, str(host.home / "src/api"): {"hasTrustDialogAccepted": False}} | projects
    save(host.home / agent.trust, {"oauthAccount": "s3cret-sign-in", "projects": projects})


def alarms(lab):
    result = report(lab, "verify")
    return result.checks("error") | result.checks("warning")


@both_agents
def test_harmless_project_and_managed_settings_raise_no_alarm(lab, host, agent):
    save(host.home / "src/api" / agent.folder / "settings.json", {"statusLine": {"padding": 1}})
    write(host.home / "src/api" / agent.folder / "settings.local.json", '{"disableAllHooks": true,}')
    save(host.system_root / agent.managed / "managed-settings.json", {"allowManagedHooksOnly": False})

    assert alarms(lab) == set()


@both_agents
@pytest.mark.parametrize(
    ("path", "values", "check"),
    [
        ("home/src/api/{folder}/settings.json", THEIRS, "shadowed"),
        ("home/src/api/{folder}/settings.local.json", THEIRS, "shadowed"),
        ("home/{folder}/settings.local.json", THEIRS, "shadowed"),
        ("home/src/api/{folder}/settings.json", {"disableAllHooks": True}, "hooks"),
        ("system/{managed}/managed-settings.json", {"disableAllHooks": True}, "hooks"),
        ("system/{managed}/managed-settings.json", THEIRS, "managed"),
        ("system/{managed}/managed-settings.d/10.json", {"allowManagedHooksOnly": True}, "managed"),
    ],
    ids=range(7),
)
def test_settings_that_beat_the_users_are_named_and_their_command_is_never_run(
    lab, host, agent, path, values, check
):
    path = path.format(folder=agent.folder, managed=agent.managed)
    save(host.folder / path, values)

    result = report(lab, "verify")

    assert (result.verdict, result.checks("error")) == (("failed", 1), {check})
    assert path.partition("/")[2] in result.said(check)
    assert not (host.home / "ran").exists()


def test_the_file_that_wins_decides(lab, host):
    project, managed = host.home / "src/api/.claude", host.system_root / "etc/claude-code"
    save(project / "settings.json", THEIRS | {"disableAllHooks": True})
    ours = {"statusLine": {"command": "~/.claude/statusline.sh"}}
    save(project / "settings.local.json", ours | {"disableAllHooks": False})
    save(managed / "managed-settings.json", {"allowManagedHooksOnly": True})
    save(managed / "managed-settings.d/20.json", {"allowManagedHooksOnly": False})

    assert alarms(lab) == set()


@pytest.mark.parametrize("agent", AGENTS[1:], ids=["verboo"])
def test_verboo_asks_for_no_trust(lab, host, agent):
    trust(host, agent)

    assert alarms(lab) == set()


def test_an_untrusted_project_is_a_warning_and_the_sign_in_stays_on_the_host(lab, host, agent):
    trust(host, agent, "src/api-staging", "src/ap")
    host.stand_in("cat", 'echo "$@" >>~/sent; exec /bin/cat "$@"')

    result = report(lab, "verify")

    assert (result.verdict, result.checks("warning")) == (("ok", 0), {"trust"})
    assert f"~/src/api is not trusted in ~/{agent.trust}" in result.said("trust")
    assert "s3cret" not in result.text
    assert "settings.json" in (host.home / "sent").read_text()
    assert agent.trust not in (host.home / "sent").read_text()


@pytest.mark.parametrize(
    ("agent", "version", "repository", "trusted"),
    [
        (AGENTS[0], "2.1.358", None, True),
        (AGENTS[0], "2.1.358", "src/api", False),
        (AGENTS[0], "2.1.358", "src", True),
        (AGENTS[0], "2.1.231", "src/api", True),
        (AGENTS[1], "0.15.16", "src/api", True),
    ],
    ids=range(5),
)
def test_a_trusted_parent_counts_as_it_does_in_that_client(lab, host, agent, version, repository, trusted):
    host.stand_in(agent.name, f"echo {version}")
    trust(host, agent, "src")
    if repository:
        assert host.run(f"git init -q {repository}").returncode == 0

    assert alarms(lab) == (set() if trusted else {"trust"})


def test_a_damaged_trust_file_is_not_taken_for_trust(lab, host):
    write(host.home / ".claude.json", '{"oauthAccount": "s3cret-sign-in"')

    result = report(lab, "verify")

    assert "was not checked" in result.said("trust")
    assert "s3cret" not in result.text


def test_with_a_moved_config_directory_trust_is_read_from_there(lab, web):
    lab.inventory('[hosts.web-01]\nconfig_dir.claude = "~/work"\nprojects."~/api".badge = "API"')
    (web.home / "api").mkdir()
    save(web.home / ".claude.json", {"projects": {str(web.home / "api"): {"hasTrustDialogAccepted": True}}})
    report(lab, "deploy")

    assert alarms(lab) == {"trust"}
    (web.home / ".claude.json").rename(web.home / "work/.claude.json")
    assert alarms(lab) == set()


def test_a_missing_client_is_a_warning(lab, deployed):
    deployed.remove_program("claude")

    result = report(lab, "verify")

    assert (result.verdict, result.checks("warning"), result.clients) == (("ok", 0), {"client"}, {})


@pytest.mark.parametrize(
    "folder", [".local/bin", ".claude/local", ".npm-global/bin", ".nvm/versions/node/v20/bin"]
)
def test_a_client_off_the_path_is_found_and_its_upgrade_noted(lab, deployed, folder):
    deployed.remove_program("claude")
    write(deployed.home / folder / "claude", f"#!/bin/sh\n{client_of('2.2.0')}", 0o755)

    result = report(lab, "verify")

    assert (result.clients, result.checks("note")) == ({"claude": "2.2.0"}, {"client"})
    assert "went from 2.1.358 to 2.2.0" in result.said("client")
    assert "fleet verify --live web-01" in result.said("client")


def test_an_old_client_is_told_which_segments_it_cannot_feed(lab, web):
    web.stand_in("claude", "echo '2.0.77 (Claude Code)'")
    lab.inventory('[hosts.web-01]\nlayout = "mine"\n[layouts.mine]\nrows = ["host model prompt_cache"]')
    report(lab, "deploy")

    said = report(lab, "verify").said("client")

    assert "line: prompt_cache needs 2.1.251, fitting to the width needs 2.1.153" in said


def test_segments_that_verboo_never_feeds_are_noted(lab, web):
    web.stand_in("verboo", "echo 0.15.16")
    lab.inventory(
        '[hosts.web-01]\nagents = "verboo"\nlayout = "mine"\n[layouts.mine]\nrows = ["model pr effort"]'
    )
    report(lab, "deploy")

    assert "stay hidden: pr, effort" in report(lab, "verify").said("client")


@pytest.mark.parametrize("spelling", ["{home}/{script}", 'bash "$HOME/{script}"'])
def test_a_project_that_names_fleets_own_script_does_not_hide_it(lab, host, spelling):
    command = spelling.format(home=host.home, script=".claude/statusline.sh")
    save(host.home / "src/api/.claude/settings.json", {"statusLine": {"command": command}})
    assert alarms(lab) == set()


def test_trust_in_the_root_directory_does_not_reach_into_a_repository(lab, host, agent):
    trust(host, agent, "/")
    assert alarms(lab) == set()
    host.run("git init -q src/api")
    assert alarms(lab) == {"trust"}


def test_a_project_that_is_not_on_the_host_is_noted(lab, host):
    (host.home / "src/api").rmdir()

    result = report(lab, "verify")

    assert (result.checks("warning"), result.checks("note")) == (set(), {"trust"})
    assert "the project ~/src/api is not a directory on this host" in result.said("trust")


@pytest.mark.parametrize(("version", "expected"), [("2.1.358", {"shadowed"}), ("2.1.210", set())])
def test_local_settings_at_the_top_of_the_checkout_count_in_newer_clients(
    lab, host, agent, version, expected
):
    host.stand_in("claude", client_of(version))
    host.run("git init -q src")
    trust(host, agent, "src/api")
    save(host.home / "src/.claude/settings.local.json", THEIRS)

    assert alarms(lab) == expected


def test_a_worktree_with_a_relative_gitdir_has_the_trust_and_settings_of_its_main_checkout(lab, host, agent):
    write(host.home / "main/.git/worktrees/api/HEAD", "")
    write(host.home / "src/api/.git", "gitdir: ../../main/.git/worktrees/api\n")
    trust(host, agent, "main")
    assert alarms(lab) == set()

    save(host.home / "main/.claude/settings.local.json", THEIRS)
    trust(host, agent, "src/api")

    assert report(lab, "verify").checks("error") == {"shadowed"}


@pytest.mark.parametrize("pointer", ["{home}/fix/.git", "../../../../fix/.git"])
def test_a_worktree_of_a_trusted_checkout_counts_though_nothing_lists_it(lab, host, agent, pointer):
    write(host.home / "main/.git/worktrees/fix/gitdir", pointer.format(home=host.home) + "\n")
    write(host.home / "main/.git/worktrees/deleted/gitdir", f"{host.home}/deleted/.git\n")
    write(host.home / "fix/.git", "gitdir: ../main/.git/worktrees/fix\n")
    save(host.home / "fix/.claude/settings.json", THEIRS)
    trust(host, agent, "src/api", "main")

    result = report(lab, "verify")

    assert result.checks("error") == {"shadowed"}
    assert result.said("shadowed").startswith("~/fix/.claude/settings.json")


@pytest.mark.parametrize(
    ("values", "check", "level", "verdict"),
    [
        (THEIRS, "shadowed", "error", ("failed", 1)),
        ({"disableAllHooks": True}, "hooks", "warning", ("ok", 0)),
    ],
)
def test_a_trusted_directory_that_the_inventory_does_not_list_counts(
    lab, host, agent, values, check, level, verdict
):
    trust(host, agent, "src/api", "it's other", "private", "")
    save(host.home / "it's other/.claude/settings.json", values)
    save(host.home / "untrusted/.claude/settings.json", values)
    save(host.home / "private/.claude/settings.json", {"model": "opus"})
    host.stand_in("cat", 'echo "$@" >>~/sent; exec /bin/cat "$@"')

    result = report(lab, "verify")

    assert (result.verdict, result.checks(level)) == (verdict, {check})
    assert result.said(check).startswith("~/it's other/.claude/settings.json")
    assert "untrusted" not in result.text
    assert not {"private", ".claude.json"} & set((host.home / "sent").read_text().replace("/", " ").split())
