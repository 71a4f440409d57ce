"""`remind`, `confirm`, `reaches` and `frame` in the inventory."""

import json
from dataclasses import replace

import pytest

from fleet.catalogue.colors import parse_color
from fleet.inventory.reading.inheritance import confirm_rules
from fleet.inventory.select import hosts_named
from fleet.inventory.wording import quoted
from tests.inventory.reading import hosts, inventory, mistakes, only_host


def test_they_are_off_until_set_and_a_host_can_take_them_away_again():
    found = hosts("""
        groups.prod = {remind = true, confirm = ["Bash(*migrate*)", "Edit", "Edit"], frame = true}
        hosts.plain = {}
        hosts.prod = {groups = "prod"}
        hosts.excused = {groups = "prod", remind = false, confirm = [], frame = false}
    """)

    assert {name: (host.remind, host.confirm, host.frame) for name, host in found.items()} == {
        "plain": (False, (), None),
        "prod": (True, ("Bash(*migrate*)", "Edit"), found["prod"].color),
        "excused": (False, (), None),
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
        "mcp__*__drop",
        "mcp__db__query(sql:drop*)",
        'Bash(psql -c "DROP*)',
        'Bash(echo "a; b"*)',
        "Bash(psql $DATABASE_URL*)",
        "Bash(RAILS_ENV=production *)",
        "Bash(rm .*)",
        "Bash(mkfs.*)",
        "Bash(mkfs.* /dev/*)",
        "Bash(rm -rf .*)",
        'Bash(echo "a, b)"*)',
        "Edit(.env*)",
        "Edit(.*rc)",
        "Edit(app/[id]/**)",
        "Bash(scp vps3:* .)",
        "Bash(find * -exec * {} *)",
        "Bash(run_in_background:true)",
        "Monitor(tail *)",
        "Edit(.*)",
        "Edit(/config/**)",
        "Edit(./app/(shop)/$id.tsx)",
        "Edit(a..b)",
        "Read(~/.aws/**)",
        "WebFetch(domain:*.example.com)",
        "Agent(subagent_type:Explore)",
        "Skill(skill:deploy)",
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
        ("Bash(*GRANT SELECT, INSERT*)", 'otherwise "Bash(*GRANT SELECT* INSERT*)"'),
        ("Bash(git push,git reset)", "a rule for each choice"),
        ("Bash(git push, git reset)", "a rule for each choice"),
        ("Bash(git tag -[df]*)", 'otherwise "Bash(git tag -*)"'),
        ("mcp__db__query(sql:.*DROP.*)", 'otherwise "mcp__db__query(sql:*DROP*)"'),
        ("mcp__db__query(sql:DROP*|DELETE*)", "a rule for each choice"),
        ("mcp__db__query(sql:{DROP,DELETE}*)", "a rule for each choice"),
        ("Agent(subagent_type:Explore, Plan)", "a rule for each choice"),
        ("WebFetch(domain:.*example.com)", 'otherwise "WebFetch(domain:*example.com)"'),
        ("Bash(a *) then Run(b *)", "one in each string"),
        ("Bash(a\\)", "hides the closing parenthesis"),
        ("Bash(rm) -r", "Tool or Tool(pattern)"),
        ("Bash()", "give it a pattern"),
        ("Bash(:*)", "give it a pattern"),
        ("Bash, Edit", "one in each string"),
        ("Bash(curl * | sh)", 'name one command, as in "Bash(sh)"'),
        ("Monitor(cd /etc && *)", 'as in "Monitor(cd /etc)"'),
        ("Bash(* > /etc/*)", "without its redirections"),
        ("Edit(!*.md)", "cannot leave files out"),
        ("WebSearch(secrets)", 'write "WebSearch"'),
        ("mcp__db(*)", 'write "mcp__db"'),
        ("mcp__db__query(drop)", "ARGUMENT:VALUE"),
        pytest.param(f"Bash({'*' * 1000})", "more than 1,000 characters", id="long"),
        ("Bash(a\nb)", "control character"),
    ],
)
def test_a_rule_that_the_client_would_ignore_is_a_mistake(rule, advice):
    [mistake] = mistakes(f'hosts.a.confirm = ["Bash", {quoted(rule)}]')

    assert mistake.startswith("[hosts.a] confirm")
    assert advice in mistake


@pytest.mark.parametrize(
    ("rule", "right"),
    [
        ("Bash(a *), Bash(b *)", ["Bash(a *)", "Bash(b *)"]),
        ("Bash(a *) Edit(b),mcp__db", ["Bash(a *)", "Edit(b)", "mcp__db"]),
        ("Bash(a *) and Bash(b *)", ["Bash(a *)", "Bash(b *)"]),
        ("Bash(a *),bash(b *)", ["Bash(a *)", "Bash(b *)"]),
        ("Bash(git .* stash)", "Bash(git * stash)"),
        ("Bash(git.*stash.*)", "Bash(git*stash*)"),
        ("Bash(rails [a-z]+)", "Bash(rails *)"),
        ("Edit(.*secret.*)", "Edit(*secret*)"),
        ("Edit(logs/[0-9]+)", "Edit(logs/*)"),
        ("Bash(git push *, rm *)", ["Bash(git push *)", "Bash(rm *)"]),
        ("Bash(git {push,reset} *)", ["Bash(git push *)", "Bash(git reset *)"]),
        ("Bash(^git (push|reset) *)", ["Bash(git push *)", "Bash(git reset *)"]),
        ("Bash(.*migrate.*)", "Bash(*migrate*)"),
        (r"Bash(^rm\s+-rf.+$)", "Bash(rm*-rf*)"),
        ('Bash("git push *")', "Bash(git push *)"),
        ("Bash(git:* push)", "Bash(git* push)"),
        ("Bash(rm -r $HOME*)", "Bash(rm -r *)"),
        ("Bash(command:rm *)", "Bash(rm *)"),
        ("Bash(scp * prod:*)", "Bash(scp * prod*)"),
        ("Edit($HOME/x)", "Edit(~/x)"),
        ("Edit(${HOME}/x)", "Edit(~/x)"),
        ("Edit($PWD/x)", "Edit(./x)"),
        ("Edit($APP_ROOT/x)", "Edit(//FULL/PATH/x)"),
        ("Edit(//home/$USER/x)", "Edit(//home/*/x)"),
        ("Edit(~ann/x)", "Edit(//home/ann/x)"),
        ("Edit(../x)", "Edit(//FULL/PATH/x)"),
        ("Edit(~/a/../x)", "Edit(~/x)"),
        ("Edit(a/./b)", "Edit(a/b)"),
        ("Edit(~)", "Edit(~/**)"),
        ("Edit(./)", "Edit(./**)"),
        ("Edit(//)", "Edit(//**)"),
        ('Edit("my app/**")', "Edit(my app/**)"),
        ("Edit(~/'my app'/**)", "Edit(~/my app/**)"),
        ("Edit(*.{env,pem})", ["Edit(*.env)", "Edit(*.pem)"]),
        ("Edit(*.env, *.pem)", ["Edit(*.env)", "Edit(*.pem)"]),
        (r"Edit(^.*\.env$)", "Edit(*.env)"),
        ("Read(secrets:*)", "Read(secrets*)"),
        ("WebFetch(https://example.com/a)", "WebFetch(domain:example.com)"),
        ("WebFetch(domain:https://example.com)", "WebFetch(domain:example.com)"),
        ("Agent(Explore)", "Agent(subagent_type:Explore)"),
        ("Skill(deploy)", "Skill(skill:deploy)"),
    ],
)
def test_a_rule_that_cannot_mean_what_it_says_gets_a_spelling_that_is_taken(rule, right):
    [mistake] = mistakes(f"hosts.a.confirm = {quoted(rule)}")

    assert mistake.endswith(f"write {json.dumps(right)}")
    assert only_host(f"hosts.a.confirm = {json.dumps(right)}").confirm


@pytest.mark.parametrize(
    ("key", "said"),
    [
        ("remind = true", "differ in remind"),
        ('confirm = "Bash"', "differ in confirm"),
        ("frame = true", "b has a frame in its own colour"),
        ('frame = "red"', "differ in frame"),
        ('reaches = "*"', "differ in reaches"),
    ],
)
def test_a_shared_home_has_one_plugin_and_one_frame(key, said):
    [mistake] = mistakes(f'defaults.shared_home = "nfs"\n[hosts.a]\n[hosts.b]\n{key}')

    assert said in mistake


def test_rules_add_up_until_an_empty_list_and_each_keeps_its_table():
    found = inventory("""
        defaults.confirm = "Skill"
        groups = {prod.confirm = ["Bash", "Skill"], db.confirm = "Edit", free.confirm = []}
        hosts.both = {groups = ["prod", "db"], confirm = "Read"}
        hosts.anew = {groups = ["prod", "free"], confirm = "Read"}
    """)

    assert [host.confirm for host in found.hosts] == [("Skill", "Bash", "Edit", "Read"), ("Read",)]
    tables = [layer.keys[-1] for layer in confirm_rules(found.layers["both"]).values()]
    assert tables == ["defaults", "prod", "db", "both"]


@pytest.mark.parametrize(
    ("defaults", "own", "reminds"),
    [
        ('confirm = "Bash"', "", True),
        ('confirm = "Bash"', "remind = false", False),
        ("remind = false", 'confirm = "Bash"', False),
        ('confirm = "Bash"', "confirm = []", False),
    ],
)
def test_confirm_switches_remind_on_unless_that_is_set(defaults, own, reminds):
    assert only_host(f"[defaults]\n{defaults}\n[hosts.a]\n{own}").remind is reminds


@pytest.mark.parametrize(
    ("value", "color"), [("true", "blue"), ("1", "blue"), ('"Red"', "red"), ("208", 208), ('"off"', None)]
)
def test_a_frame_has_its_own_colour_or_follows_the_hosts(value, color):
    adopted = replace(only_host(f"hosts.a.frame = {value}"), color=parse_color("blue"))

    assert adopted.frame == (color and parse_color(color))


def test_a_shared_home_takes_a_frame_of_one_colour():
    found = hosts('defaults = {shared_home = "nfs", frame = "red"}\n[hosts.a]\n[hosts.b]')

    assert found["b"].frame == parse_color("red")


@pytest.mark.parametrize(
    ("targets", "reached"),
    [
        ("[]", ""),
        ('"*"', "a db w1 w2"),
        ('["prod", "w1"]', "db w1"),
        ('"w[1:2]"', "w1 w2"),
        ('["empty", "none-*"]', ""),
    ],
)
def test_reaches_takes_the_targets_of_the_command_line(targets, reached):
    found = hosts(f"""
        groups = {{prod = {{}}, empty = {{}}}}
        hosts = {{a.reaches = {targets}, db.groups = "prod", "w[1:2]" = {{}}}}
    """)

    named = hosts_named(found["a"].origin, frozenset(found["a"].reaches))

    assert [host.name for host in named] == reached.split()


def test_an_unknown_name_in_reaches_is_a_mistake_in_its_own_table():
    assert mistakes('defaults.reaches = ["*", "prdo"]\n[groups.prod]\n[hosts.a]') == [
        '[defaults] reaches: unknown host or group "prdo"; did you mean "prod"?'
    ]


def test_a_login_with_a_domain_is_sent_to_the_ssh_configuration():
    [mistake] = mistakes(r"hosts.a.user = 'CORP\ann'")

    assert "`User` in the SSH configuration" in mistake
