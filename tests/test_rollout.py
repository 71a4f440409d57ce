import pytest

from tests.support.results import SCRIPT, SETTINGS, write
from tests.support.terminal import Terminal


@pytest.fixture
def hosts(lab):
    return [lab.host(f"web-0{number}") for number in range(1, 5)]


def spoil(*hosts):
    for host in hosts:
        write(host.home / SETTINGS, "not json")


def statuses(run):
    return [host["status"] for host in run.json["hosts"]]


def test_one_hosts_failure_stops_no_other_and_exit_1_beats_3(lab, hosts):
    hosts[0].stop()
    spoil(hosts[1])

    deploy, diff = lab.fleet("deploy", "--json", "--exclude", "web-04"), lab.fleet("diff", "--json")

    assert (deploy.code, statuses(deploy)) == (1, ["unreachable", "failed", "changed"])
    assert (diff.code, statuses(diff)) == (1, ["unreachable", "failed", "ok", "missing"])
    assert lab.fleet("diff", "web-0[34]").code == 3


@pytest.mark.parametrize(
    ("arguments", "broken", "expected"),
    [
        (["--canary", 2], [1], ["changed", "failed", "skipped", "skipped"]),
        (["--canary", 1], [1], ["changed", "failed", "changed", "changed"]),
        (["--max-fail", 1], [1], ["changed", "failed", "skipped", "skipped"]),
        (["--max-fail", 2], [0, 1, 2], ["failed", "failed", "skipped", "skipped"]),
        (["--max-fail", 2], [0], ["failed", "changed", "changed", "changed"]),
    ],
    ids=range(5),
)
def test_the_brakes_hold_hosts_back_without_a_login(lab, hosts, arguments, broken, expected):
    spoil(*(hosts[index] for index in broken))

    run = lab.fleet("deploy", "--json", *arguments)

    assert (run.code, statuses(run)) == (1, expected)
    assert [host.logins for host in hosts] == [int(status != "skipped") for status in expected]


def test_hosts_are_worked_on_at_the_same_time_and_reported_in_inventory_order(lab, hosts):
    hosts[0].stand_in("chmod", f'until [ -e {hosts[3].home / SCRIPT} ]; do sleep 0.05; done; /bin/chmod "$@"')

    run = lab.fleet("deploy", "--json")

    assert [host["name"] for host in run.json["hosts"]] == [host.name for host in hosts]
    assert run.code == 0


def test_a_broken_template_stops_the_command_before_any_login(lab):
    host = lab.host("web-01")
    write(lab.directory / "templates/statusline.sh.j2", "{% if %}")

    run = lab.fleet("deploy", "--json")

    assert (run.code, list(run.json), host.logins) == (2, ["format", "command", "errors"], 0)


@pytest.mark.parametrize("no_color", ["", "1"], ids=["colour", "NO_COLOR"])
def test_on_a_terminal_progress_comes_and_goes_and_the_line_keeps_its_colours(lab, no_color):
    lab.host("web-01")

    with Terminal.running_fleet(lab.arguments("deploy"), NO_COLOR=no_color) as terminal:
        assert terminal.finish() == 0

    assert "waiting for web-01" in terminal.transcript
    assert terminal.rows[0] == "web-01  changed  web-01 ~ Opus"
    assert terminal.screen.buffer[0][17].fg == ("default" if no_color else "cyan")


@pytest.mark.parametrize("name", ["gone", "."])
def test_an_ssh_configuration_that_cannot_be_read_is_a_mistake_not_a_dead_host(lab, name):
    lab.host("web-01")

    run = lab.fleet("deploy", "--ssh-config", lab.directory / name)

    assert (run.code, run.out) == (2, "")
    assert "is not a file that can be read" in run.err


def test_a_misnamed_segment_template_is_a_mistake(lab):
    lab.inventory("[hosts.web-01]")
    write(lab.directory / "templates/segments/modl.sh.j2", "")

    assert 'did you mean "model.sh.j2"?' in lab.fleet("render", "web-01").err
