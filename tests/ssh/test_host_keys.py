"""fleet trusts the hosts that plain ssh trusts, and no others."""

import shlex
import shutil
import subprocess
import time

import pytest

from tests.ssh.talk import (
    both_transports,
    failure,
    fingerprint,
    keygen,
    make_key,
    reach,
    reach_all,
    ssh_works,
)
from tests.support.servers import new_key

TRUSTED = {
    "plain": "{name} {key}",
    "with a comment and CRLF": "{name} {key} a comment\r",
    "indented, with tabs": "  {name}\t{key}",
    "in a list of names": "other,{name},more {key}",
    "by a wildcard": "[127.0.0.?]:* {key}",
    "without its port": "127.0.0.1 {key}",
    "rotated": "{name} {other}\n{name} {key}",
    "among damaged lines": "|1|broken {other}\nelsewhere ssh-ed25519 AAAA\n\udcff x\n{name} {key}",
    "beside another revoked key": "@revoked * {other}\n{name} {key}",
    "beside another host's authority": "@cert-authority *.example.com {other}\n{name} {key}",
}
REFUSED = {
    "unlisted": ("elsewhere {key}", "not trusted yet"),
    "negated": ("!{name},[127.* {key}", "not trusted yet"),
    "commented out": ("#{name} {key}", "not trusted yet"),
    "under an unknown marker": ("@trusted {name} {key}", "not trusted yet"),
    "another key without the port": ("127.0.0.1 {other}", "not trusted yet"),
    "changed": ("{name} {other}", "has changed"),
    "changed, though right without the port": ("127.0.0.1 {key}\n{name} {other}", "has changed"),
    "revoked": ("{name} {key}\n@revoked * {key}", "is revoked"),
    "revoked by name": ("@revoked {name} {key}\n{name} {key}", "is revoked"),
}


def name_of(host):
    return f"[127.0.0.1]:{host.port}"


def know(lab, host, lines):
    other = new_key(lab.directory / "other")
    text = lines.format(name=name_of(host), key=host.host_key, other=other, cut=host.host_key[:-8]) + "\n"
    lab.known_hosts.write_bytes(text.encode(errors="surrogateescape"))
    return lab.known_hosts.read_bytes()


@pytest.mark.parametrize("case", TRUSTED)
def test_a_listed_key_is_trusted(lab, case):
    host = lab.host("web")
    before = know(lab, host, TRUSTED[case])
    assert ssh_works(lab, "web")
    assert reach(lab, host) == "fabric"
    assert lab.known_hosts.read_bytes() == before


@both_transports
@pytest.mark.parametrize("case", REFUSED)
def test_any_other_key_stops_the_host_before_login(lab, case, transport):
    host = lab.host("web")
    lines, cause = REFUSED[case]
    before = know(lab, host, lines)
    assert not ssh_works(lab, "web")
    assert cause in failure(lab, "web", transport).message
    assert host.logins == 0
    assert lab.known_hosts.read_bytes() == before


@pytest.mark.parametrize(
    ("lines", "trusted"),
    [("{name} ssh-ed25519 AAAA\n{name}\n{name} {key}", True), ("{name} {cut}", False)],
    ids=["beside a good one", "alone"],
)
def test_a_damaged_line_about_the_host_is_left_to_ssh(lab, lines, trusted):
    host = lab.host("web")
    know(lab, host, lines)
    assert ssh_works(lab, "web") == trusted
    if trusted:
        assert "known_hosts:1 is damaged" in reach(lab, host)
    else:
        assert "not trusted yet" in failure(lab, "web").message


def test_a_key_that_is_revoked_through_its_certificate_is_refused(lab):
    host = lab.host("web")
    new_key(lab.directory / "authority")
    signing = ["ssh-keygen", "-q", "-s", lab.directory / "authority", "-h", "-I", "web"]
    subprocess.run([*signing, shutil.copy(host.folder / "host_key.pub", lab.directory)], check=True)
    know(lab, host, "{name} {key}\n@revoked * " + (lab.directory / "host_key-cert.pub").read_text())
    assert not ssh_works(lab, "web")
    assert "is revoked" in failure(lab, "web").message


def test_a_hashed_name_is_found(lab):
    host = lab.host("web")
    keygen("-H", "-f", lab.known_hosts)
    assert "127.0.0.1" not in lab.known_hosts.read_text()
    assert reach(lab, host) == "fabric"


def test_an_alias_and_further_files_are_used(lab):
    host = lab.host("web")
    lab.known_hosts.write_text("")
    shared = lab.directory / "known by all"
    shared.write_text(f"the-alias {host.host_key}\n")
    lab.configure(f'HostKeyAlias the-alias\nGlobalKnownHostsFile /nonexistent "{shared}"')
    assert ssh_works(lab, "web")
    assert reach(lab, host) == "fabric"


@pytest.mark.parametrize("kind", ["ecdsa", "rsa"])
def test_a_host_with_several_keys_shows_the_known_one(lab, kind):
    second = make_key(lab.directory / "second", kind, "", "-b", {"ecdsa": 384, "rsa": 2048}[kind])
    host = lab.host("web", sshd_config=f"HostKey {lab.directory}/second")
    lab.known_hosts.write_text(f"{name_of(host)} {second}\n")
    assert ssh_works(lab, "web")
    assert reach(lab, host) == "fabric"


def test_a_known_key_of_a_type_that_the_host_lacks_counts_as_changed(lab):
    host = lab.host("web")
    lab.known_hosts.write_text(f"{name_of(host)} {make_key(lab.directory / 'old', 'ecdsa')}\n")
    assert not ssh_works(lab, "web", "-oStrictHostKeyChecking=accept-new")
    assert "has changed" in failure(lab, "web", accept_new=True).message


@pytest.mark.parametrize("transport", ["auto", "openssh"])
def test_a_changed_key_shows_both_fingerprints_and_a_command_that_mends_it(lab, transport):
    host = lab.host("web")
    relay = lab.relay(host)
    lab.known_hosts.write_text(f"{name_of(relay)} {new_key(lab.directory / 'other')}\n")
    error = failure(lab, "web", transport, accept_new=True, confirm=lambda _: True)
    assert f"offers ED25519 {fingerprint(host.folder / 'host_key')}," in error.message
    assert f"{lab.known_hosts}:1 has ED25519 {fingerprint(lab.directory / 'other')}" in error.message
    assert (relay.connections, host.logins) == (1, 0)
    subprocess.run(shlex.split(error.hint.partition("run: ")[2]), check=True, capture_output=True)
    assert reach(lab, host, transport, accept_new=True)


@both_transports
def test_accept_new_does_not_accept_a_revoked_key(lab, transport):
    know(lab, lab.host("web"), "@revoked * {key}")
    assert "is revoked" in failure(lab, "web", transport, accept_new=True).message


def test_a_revocation_list_is_honoured(lab):
    host = lab.host("web")
    lab.configure(f"RevokedHostKeys {host.folder}/host_key.pub")
    assert not ssh_works(lab, "web")
    assert "revoked" in failure(lab, "web").message


@both_transports
@pytest.mark.parametrize("hashing", ["yes", "no"])
def test_accept_new_only_appends(lab, transport, hashing):
    host = lab.host("web")
    before = "# mine\n@revoked elsewhere damaged"
    lab.known_hosts.write_text(before + "\n")
    lab.configure(f"HashKnownHosts {hashing}\nStrictHostKeyChecking yes")
    reach(lab, host, transport, accept_new=True)
    old, _, new = lab.known_hosts.read_text().rstrip("\n").rpartition("\n")
    assert old == before
    assert new.startswith("|1|" if hashing == "yes" else name_of(host))
    assert ssh_works(lab, "web")


def test_an_unfinished_last_line_is_not_run_into(lab):
    host = lab.host("web")
    lab.known_hosts.write_text("# mine")
    reach(lab, host, accept_new=True)
    assert lab.known_hosts.read_text() == f"# mine\n{name_of(host)} {host.host_key}\n"


def test_the_first_known_hosts_file_is_made_where_there_is_none(lab):
    host = lab.host("web")
    lab.configure(f"UserKnownHostsFile {lab.directory}/new/known_hosts\nStrictHostKeyChecking accept-new")
    assert reach(lab, host) == "fabric"
    assert (lab.directory / "new/known_hosts").read_text() == f"{name_of(host)} {host.host_key}\n"


@both_transports
@pytest.mark.parametrize("answer", [True, False])
def test_new_hosts_are_asked_about_once_and_in_turn(lab, transport, answer):
    hosts = [lab.host(f"web-{number}") for number in range(4)]
    lab.known_hosts.write_text("")
    events = []

    def confirm(question):
        events.append(question)
        time.sleep(0.2)
        events.append("answered")
        return answer

    results = reach_all(lab, hosts, transport, confirm=confirm)
    assert set(events[1::2]) == {"answered"}
    for host, result in zip(hosts, results, strict=True):
        row = f"{host.name} ({name_of(host)})  ED25519 {fingerprint(host.folder / 'host_key')}\n"
        assert "".join(events).count(row) == 1
        assert isinstance(result, str) == ssh_works(lab, host.name) == answer


@both_transports
@pytest.mark.parametrize("setting", ["StrictHostKeyChecking yes", "BatchMode yes"])
def test_a_configuration_that_forbids_asking_is_obeyed(lab, transport, setting):
    host = lab.host("web")
    lab.known_hosts.write_text("")
    lab.configure(setting)
    assert "--accept-new" in failure(lab, "web", transport, confirm=lambda _: True).hint
    assert host.logins == 0


def test_with_checking_switched_off_ssh_decides(lab):
    host = lab.host("web")
    know(lab, host, "{name} {other}")
    lab.configure("StrictHostKeyChecking no")
    assert ssh_works(lab, "web")
    assert reach(lab, host) == "openssh: StrictHostKeyChecking is off"
    assert "has changed" in failure(lab, "web", "fabric").message


@pytest.mark.parametrize(("principal", "trusted"), [("127.0.0.1", True), ("another-host", False)])
def test_a_host_certificate_is_judged_by_ssh(lab, principal, trusted):
    authority, key = lab.directory / "authority", lab.directory / "certified"
    new_key(key)
    vouching = f"@cert-authority * {new_key(authority)}\n"
    keygen("-s", authority, "-h", "-I", "web", "-n", principal, f"{key}.pub")
    host = lab.host("web", sshd_config=f"HostKey {key}\nHostCertificate {key}-cert.pub")
    lab.known_hosts.write_text(vouching)
    assert ssh_works(lab, "web") == trusted
    if trusted:
        assert reach(lab, host) == "openssh: a certificate authority vouches for the host"
    else:
        assert "not trusted" in failure(lab, "web").message
