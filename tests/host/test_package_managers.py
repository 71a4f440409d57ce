"""The real dnf, zypper and pacman, each with a repository of files that holds this machine's jq."""

import pytest

from tests.support.results import report, write

pytestmark = pytest.mark.root

RPM_SPEC = """\
Name: jq
Version: 1
Release: 1
Summary: jq
License: MIT
AutoReqProv: no
%description
jq
%install
install -D /srv/jq %{buildroot}/usr/bin/jq
%files
/usr/bin/jq
"""
RPM_REPOSITORY = "[local]\nname=local\nbaseurl=file:///srv/repository\ngpgcheck=0\n"
PACMAN_CONF = "[options]\nSigLevel = Never\n[local-files]\nServer = file:///srv/repository\n"


def machine_with(lab, manager):
    machine = lab.machine("web-01")
    machine.add_other_systems_programs()
    others = " ".join(f"/usr/bin/{name}" for name in {"apt-get", "dnf", "pacman", "zypper"} - {manager})
    machine.as_root(f"mv /usr/bin/jq /srv/jq && rm {others} && mkdir /srv/repository")
    return machine


def assert_installed(lab, machine, query):
    result = report(lab, "deploy")

    assert (result.verdict, result.actions[0]) == (("changed", 0), ("install", "jq")), result.findings
    assert result.lines == {"claude": "web-01 ~ Opus"}
    assert "jq" in machine.as_root(query).stdout


@pytest.mark.parametrize(("manager", "folder"), [("dnf", "yum.repos.d"), ("zypper", "zypp/repos.d")])
def test_jq_comes_from_an_rpm_repository(lab, manager, folder):
    machine = machine_with(lab, manager)
    write(machine.path("/srv/jq.spec"), RPM_SPEC)
    write(machine.path(f"/etc/{folder}/local.repo"), RPM_REPOSITORY)
    write(machine.path("/etc/dnf/vars/releasever"), "1\n")
    machine.as_root("createrepo_c /srv/repository")
    refused = report(lab, "deploy")
    assert refused.verdict == ("failed", 1)
    assert f"{manager} said: " in refused.said("jq")
    assert "'jq'" in refused.said("jq") or "a match: jq" in refused.said("jq")

    machine.as_root(
        "rpmbuild -bb -D '_rpmdir /srv/repository' -D '__os_install_post %{nil}' /srv/jq.spec && "
        "createrepo_c /srv/repository && rm -rf /var/cache/dnf /var/cache/zypp"
    )

    assert_installed(lab, machine, "dnf list --installed jq" if manager == "dnf" else "zypper search -i jq")


@pytest.fixture
def arch(lab):
    machine = machine_with(lab, "pacman")
    write(machine.path("/etc/pacman.conf"), PACMAN_CONF)
    machine.as_root("mkdir -p /var/lib/pacman /var/cache/pacman/pkg")
    publish(machine, 1)
    return machine


def publish(machine, version):
    """As on Arch's mirrors, a new version takes the old one's file away."""
    name = f"jq-{version}-1"
    write(machine.path("/srv/.PKGINFO"), f"pkgname = jq\npkgver = {version}-1\narch = any\n")
    machine.as_root(
        "cd /srv && install -D jq usr/bin/jq && rm -f repository/* && "
        f"tar -czf repository/{name}.pkg.tar.gz .PKGINFO usr"
    )
    size = machine.path(f"/srv/repository/{name}.pkg.tar.gz").stat().st_size
    entry = {"FILENAME": f"{name}.pkg.tar.gz", "NAME": "jq", "VERSION": f"{version}-1", "CSIZE": size}
    write(machine.path(f"/srv/{name}/desc"), "".join(f"%{key}%\n{value}\n\n" for key, value in entry.items()))
    machine.as_root(f"cd /srv && tar -czf repository/local-files.db {name}")


def test_pacman_fetches_its_first_lists(lab, arch):
    assert_installed(lab, arch, "pacman -Q jq")


def test_pacmans_stale_lists_are_named_and_left_as_they_are(lab, arch):
    arch.as_root("pacman -Sy")
    publish(arch, 2)

    said = report(lab, "deploy").said("jq")

    assert "pacman's package lists are older than its mirror" in said
    assert said.endswith("pacman -Syu jq")
    assert arch.as_root("pacman -Sl").stdout == "local-files jq 1-1\n"


def test_a_lock_that_pacman_left_behind_is_named_and_never_deleted(lab, arch):
    lock = write(arch.path("/var/lib/pacman/db.lck"), "")

    assert "pacman's database is locked | if no package manager" in report(lab, "deploy").said("jq")
    assert lock.exists()


def test_a_lock_that_pacman_holds_is_waited_for(lab, arch):
    # This pacman holds the lock while it waits for an answer, which comes once fleet has begun to wait.
    write(arch.path("/usr/local/bin/sleep"), '#!/bin/sh\ntouch /waited; exec /bin/sleep "$@"\n', 0o755)
    arch.as_root(
        "pacman -Sy; { { until [ -e /waited ]; do /bin/sleep 0.05; done; echo n; } | pacman -S jq; } "
        ">/dev/null 2>&1 & until [ -e /var/lib/pacman/db.lck ]; do /bin/sleep 0.05; done"
    )

    assert_installed(lab, arch, "pacman -Q jq")
