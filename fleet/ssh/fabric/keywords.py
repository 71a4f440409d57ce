"""The SSH keywords that Fabric may carry. Any other, set away from its default, takes the ssh program."""

import os
import threading
from pathlib import Path

from fleet.ssh.config import HostConfig, NeedsOpenSSH, read_keywords
from fleet.ssh.deadline import Deadline

# The Fabric transport does what these say.
_FOLLOWED = """
    BatchMode Ciphers ConnectTimeout GlobalKnownHostsFile GSSAPIAuthentication HashKnownHosts Host
    HostKeyAlgorithms HostKeyAlias HostName IdentitiesOnly IdentityAgent IdentityFile
    KbdInteractiveAuthentication KexAlgorithms MACs PasswordAuthentication Port PreferredAuthentications
    ProxyJump PubkeyAcceptedAlgorithms PubkeyAuthentication RequiredRSASize StrictHostKeyChecking User
    UserKnownHostsFile
"""
# `ssh -G` has applied these to what it prints.
_APPLIED = """
    CanonicalDomains CanonicalizeFallbackLocal CanonicalizeHostname CanonicalizeMaxDots
    CanonicalizePermittedCNAMEs IgnoreUnknown Tag
"""
# These shape a person's session or tune a connection, and decide neither where it leads nor whom it trusts.
_HARMLESS = """
    AddKeysToAgent ClearAllForwardings Compression ControlMaster ControlPath ControlPersist DynamicForward
    EnableEscapeCommandline EscapeChar ExitOnForwardFailure FingerprintHash ForkAfterAuthentication
    ForwardAgent ForwardX11 ForwardX11Timeout ForwardX11Trusted GatewayPorts IPQoS LocalCommand LocalForward
    LogLevel LogVerbose ObscureKeystrokeTiming PermitLocalCommand PermitRemoteOpen RemoteCommand
    RemoteForward RequestTTY SendEnv ServerAliveCountMax ServerAliveInterval SessionType StdinNull
    StreamLocalBindMask StreamLocalBindUnlink SyslogFacility TCPKeepAlive Tunnel TunnelDevice UpdateHostKeys
    VisualHostKey WarnWeakCrypto XAuthLocation
"""
# These matter only to a kind of login that goes to ssh anyway. Fedora's crypto policy sets several.
_FOR_OTHER_LOGINS = """
    CASignatureAlgorithms EnableSSHKeysign GSSAPIDelegateCredentials GSSAPIKexAlgorithms GSSAPITrustDNS
    HostbasedAcceptedAlgorithms KbdInteractiveDevices SecurityKeyProvider UseKeychain
"""
_SUPPORTED = frozenset((_FOLLOWED + _APPLIED + _HARMLESS + _FOR_OTHER_LOGINS).lower().split())

# Even `transport = "fabric"`, which lets Fabric ignore the keywords that fleet does not know, stops at these.
_NEVER_IGNORED = {
    keyword.lower(): keyword
    for keyword in """
        AddressFamily BindAddress BindInterface CertificateFile CheckHostIP ConnectionAttempts
        GSSAPIKeyExchange HostbasedAuthentication KnownHostsCommand NoHostAuthenticationForLocalhost
        PKCS11Provider ProxyCommand RevokedHostKeys SetEnv VerifyHostKeyDNS
    """.split()  # noqa: SIM905
}

# Some builds of ssh have these two checks on by default, and Fabric makes neither.
_UNCONFIGURED = ("-F", os.devnull, "-oCheckHostIP=no", "-oVerifyHostKeyDNS=no", "host")


class Keywords:
    """Defaults differ between releases, so the installed ssh is asked for its own, once in a run."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._defaults: dict[str, list[str]] | None = None

    def require_supported(self, config: HostConfig, deadline: Deadline) -> None:
        """Raise `NeedsOpenSSH` unless Fabric would do what ssh does."""
        insisted = config.endpoint.transport == "fabric"
        for keyword, values in config.values.items():
            if keyword in _SUPPORTED or (insisted and keyword not in _NEVER_IGNORED):
                continue
            if values != self.defaults(deadline).get(keyword):
                raise NeedsOpenSSH(f"{_NEVER_IGNORED.get(keyword, keyword)} is set")
        if insisted:
            return
        if config["ControlPath"] and Path(config["ControlPath"]).exists():
            raise NeedsOpenSSH("a ControlMaster connection is open")
        if config["StrictHostKeyChecking"] == "false":
            raise NeedsOpenSSH("StrictHostKeyChecking is off")

    def defaults(self, deadline: Deadline) -> dict[str, list[str]]:
        with self._lock:
            if self._defaults is None:
                self._defaults = read_keywords(_UNCONFIGURED, deadline)
            return self._defaults
