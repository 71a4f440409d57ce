"""`remind`, `confirm` and `frame` in the inventory."""

import pytest

from fleet.inventory.wording import quoted
from tests.inventory.reading import hosts, mistakes, only_host


def test_they_are_off_until_set_and_a_host_can_take_them_away_again():
    found = hosts("""
        groups.prod = {remind = true, confirm = ["Bash(*migrate*)", "Edit", "Edit"], frame = true}
        hosts.plain = {}
        hosts.prod = {groups = "prod"}
        hosts.excused = {groups = "prod", remind = false, confirm = [], frame = false}
    """)

    assert {name: (host.remind, host.confirm, host.frame) for name, host in found.items()} == {
        "plain": (False, (), False),
        "prod": (True, ("Bash(*migrate*)", "Edit"), True),
        "excused": (False, (), False),
    }


@pytest.mark.parametrize(
    "rule",
    [
        "Bash",
        "Bash(timeout:*)",
        "Bash(echo (a))",
        "Bash(make ENV=prod*)",
        "Bash(*db:**)",
        "Edit(//etc/**)",
        "Edit(R&D/it's)",
        "WebFetch(*)",
        "mcp__db",
        "mcp__db__*",
        "mcp__db__drop-table",
    ],
)
def test_a_rule_is_kept_as_written(rule):
    assert only_host(f"hosts.a.confirm = {quoted(rule)}").confirm == (rule,)


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ("migrate", '"Bash(*migrate*)"'),
        ("*", "start with one of Bash"),
        ("bash(rm *)", 'did you mean "Bash"?'),
        ("Bash|Edit", "start with one of Bash"),
        ("Bash (rm *)", "Tool or Tool(pattern)"),
        ("Bash(rm *", "Tool or Tool(pattern)"),
        ("Bash(rm) -r", "Tool or Tool(pattern)"),
        ("Bash()", "give it a pattern"),
        ("Bash(:*)", "give it a pattern"),
        ("Bash(command:rm *)", "only the command itself"),
        ("Bash(curl * | sh)", "name one command"),
        ("Monitor(cd /etc && *)", "name one command"),
        ("Bash(* > /etc/*)", "without its redirections"),
        ('Bash(psql -c "DROP*)', "without its quotes"),
        ("Bash(rm -r $HOME*)", "the value of $HOME"),
        ("Bash(RAILS_ENV=production *)", "a variable in front"),
        ("Bash(scp * prod:*)", '":**"'),
        ("Read(secrets:*)", "write * or **"),
        ("WebFetch(domain:example.com)", 'write "WebFetch"'),
        ("Agent(Explore)", 'write "Agent"'),
        ("mcp__db__query(sql:drop)", 'write "mcp__db__query"'),
        ("Bash(a\nb)", "control character"),
    ],
)
def test_a_rule_that_the_client_would_ignore_is_a_mistake(rule, advice):
    [mistake] = mistakes(f'hosts.a.confirm = ["Bash", {quoted(rule)}]')

    assert mistake.startswith("[hosts.a] confirm")
    assert advice in mistake


@pytest.mark.parametrize(
    ("key", "said"),
    [
        ("remind = true", "differ in remind"),
        ('confirm = "Bash"', "differ in confirm"),
        ("frame = true", "b has a frame, but shares the home"),
    ],
)
def test_a_shared_home_has_one_plugin_and_no_frame(key, said):
    [mistake] = mistakes(f'defaults.shared_home = "nfs"\n[hosts.a]\n[hosts.b]\n{key}')

    assert said in mistake
