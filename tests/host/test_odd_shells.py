"""Accounts whose shell or PATH is not what fleet expects: it works, or it names the true cause."""

import pytest

from tests.ssh.talk import both_transports
from tests.support.needs import need_tool
from tests.support.results import give_own_files, report, snapshot, write


@pytest.mark.root
@both_transports
def test_a_start_up_file_that_starts_another_shell_is_named_and_the_hint_works(lab, transport):
    bashrc = write(lab.machine("web").home / ".bashrc", "exec fish\n")
    lab.inventory(f'[hosts.web]\ntransport = "{transport}"')

    # A busy machine may need longer to log in.
    for seconds in 2, 8, 32:
        said = report(lab, "deploy", "--timeout", seconds).said("ssh")
        if "logged in" in said:
            break

    assert "logged in, but the account's start-up files did not let the command run" in said
    assert "--timeout" not in said
    write(bashrc, said.split("`")[-2])
    assert report(lab, "deploy").verdict == ("changed", 0)


@both_transports
def test_a_host_that_never_speaks_is_not_said_to_have_taken_the_login(lab, transport):
    lab.relay(lab.host("web")).freeze()
    lab.inventory(f'[hosts.web]\ntransport = "{transport}"')

    assert report(lab, "deploy", "--timeout", 1).said("ssh").startswith("no shell on the host within 1 s")


@pytest.mark.parametrize("lacking", [["cat"], ["ls", "mv"]])
def test_a_path_without_a_basic_program_is_named_before_anything_is_written(lab, lacking):
    host = lab.host("web", without=lacking)
    give_own_files(host.home)
    before = snapshot(host.home, times=True)

    result = report(lab, "deploy")

    assert result.verdict == ("failed", 1)
    assert f"has no {', '.join(lacking)}: {host.environment['PATH']} |" in result.said("ssh")
    assert snapshot(host.home, times=True) == before


@pytest.fixture
def korn(web):
    web.add_program("sh", need_tool("debian/root/bin/ksh93"))
    give_own_files(web.home)
    return web


def test_where_sh_is_ksh93_bash_takes_its_place(lab, korn):
    assert report(lab, "deploy").verdict == ("changed", 0)
    assert report(lab, "verify").verdict == ("ok", 0)


def test_ksh93_without_bash_is_named(lab, korn):
    korn.remove_program("bash")
    before = snapshot(korn.home, times=True)

    assert "sh has no `local` (it may be ksh93)" in report(lab, "deploy").said("ssh")
    assert snapshot(korn.home, times=True) == before


@pytest.mark.root
def test_powershell_works_as_a_login_shell_and_without_sh_is_taken_for_windows(lab):
    powershell = need_tool("powershell")
    machine = lab.machine("web", login="ana")
    machine.as_root(f"mkdir -p {powershell}")
    machine.mount(powershell, str(powershell))
    home = machine.add_account("ana", shell=powershell / "bin/pwsh")
    assert report(lab, "deploy").verdict == ("changed", 0)

    write(home / ".config/powershell/profile.ps1", "$env:PATH = '/nowhere'")
    for transport in "fabric", "openssh":
        lab.inventory(f'[hosts.web]\ntransport = "{transport}"')
        said = report(lab, "deploy").said("ssh")
        assert said.startswith("this looks like Windows")
        assert "WSL" in said
        assert "fleet export" in said
