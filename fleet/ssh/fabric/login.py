"""One Fabric login: the algorithms, the host key check and the authentication that ssh would use."""

import io
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import fabric
import paramiko
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from paramiko.ssh_exception import IncompatiblePeer

from fleet.ssh import failures
from fleet.ssh.background import PATIENT_SECONDS
from fleet.ssh.config import HostConfig, NeedsOpenSSH, expand_home
from fleet.ssh.fabric.agent import Agent
from fleet.ssh.fabric.channels import Link
from fleet.ssh.fabric.dial import CLIENT_VERSION
from fleet.ssh.fabric.host_keys import KnownHost
from fleet.ssh.fabric.identities import Identity, Offer, is_too_short
from fleet.ssh.known_hosts import HostKey
from fleet.ssh.options import ConnectOptions
from fleet.ssh.prompts import Prompts

# Its threads would print tracebacks for failures that fleet explains.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


@dataclass
class Login(paramiko.MissingHostKeyPolicy):
    """Paramiko's own key stores stay empty, so every host key comes to `missing_host_key`."""

    config: HostConfig
    offer: Offer
    known: KnownHost
    options: ConnectOptions
    prompts: Prompts
    after_key_exchange: Callable[[], None]
    _transport: paramiko.Transport | None = None

    def connect(self, link: Link) -> Any:
        """Return the open `fabric.Connection`. Closing `link` ends it."""
        connection = fabric.Connection(
            self.config["HostName"],
            user=self.config["User"],
            port=self.config.port,
            config=fabric.Config(lazy=True),  # else it would run ~/.fabric.py
            forward_agent=False,
            connect_kwargs={"sock": link, "transport_factory": self._new_transport, "auth_strategy": self},
        )
        connection.client.set_missing_host_key_policy(self)
        started = time.monotonic()
        try:
            connection.open()
        except (paramiko.SSHException, EOFError, OSError) as error:
            if not (self._transport and self._transport.remote_version):
                raise self._why_no_greeting(error, time.monotonic() - started) from error
            if isinstance(error, IncompatiblePeer):
                raise NeedsOpenSSH("the host and Paramiko share no algorithms") from error
            raise NeedsOpenSSH("the host hung up on Paramiko's login") from error
        return connection

    def missing_host_key(self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey) -> None:
        self.after_key_exchange()
        if is_too_short(key.asbytes(), self.config):
            raise failures.short_host_key(self.config.place, self.config.required_rsa_bits)
        self.known.check(HostKey(key.get_name(), key.get_base64()), self.prompts)

    def authenticate(self, transport: paramiko.Transport) -> None:
        user, place = self.config["User"], self.config.place
        methods = self._try_keys(transport)
        if not methods and not transport.is_authenticated():
            # Some hosts ask for nothing; the others answer with the methods that they take.
            try:
                methods = transport.auth_none(user)
            except paramiko.BadAuthenticationType as refusal:
                methods = list(refusal.allowed_types)
        if "password" in methods and self.options.password is not None and self.config.allows("password"):
            try:
                methods = transport.auth_password(user, self.options.password, fallback=False)
            except paramiko.AuthenticationException:
                raise failures.password_refused(user, place) from None
        if transport.is_authenticated():
            return
        # A second failed login counts against this machine, so hand over only if ssh has more to try.
        if reason := next(self._what_ssh_could_try(methods), None):
            raise NeedsOpenSSH(reason)
        raise failures.login_refused(user, place, methods, self._missing_identity())

    def _why_no_greeting(self, error: Exception, waited: float) -> Exception:
        cause = error.__context__ or error
        if isinstance(cause, TimeoutError) and 0 < self.config.connect_timeout <= waited:
            return failures.no_answer(self.config.place, self.config.connect_timeout)
        if isinstance(cause, EOFError | OSError) and not isinstance(cause, TimeoutError):
            return failures.no_greeting(self.config.place)
        # A server may send other lines first. Paramiko then waits only 2 s more, and takes only UTF-8.
        return NeedsOpenSSH("Paramiko cannot read what the host sends before its greeting")

    def _try_keys(self, transport: paramiko.Transport) -> list[str]:
        """Return the methods that the host still asks for after it took a key."""
        wanted_next: list[str] = []
        for key in self.offer.keys:
            try:
                wanted_next = transport.auth_publickey(self.config["User"], _signer(key))
            except paramiko.BadAuthenticationType:
                break
            except paramiko.AuthenticationException:
                continue
            if "publickey" not in wanted_next:
                break
        return wanted_next

    def _what_ssh_could_try(self, methods: list[str]) -> Iterator[str]:
        can_answer = self.options.password is not None or self.options.ask_secret
        for method in filter(self.config.allows, methods):
            if method == "publickey":
                yield from self.offer.left_out
            elif method == "gssapi-with-mic" or (method == "keyboard-interactive" and can_answer):
                yield f"the host asks for {method} authentication"

    def _missing_identity(self) -> str:
        name = self.config.endpoint.identity_file
        return f"{name} cannot be read" if name and not os.access(expand_home(name), os.R_OK) else ""

    def _new_transport(self, link: Link, **_: object) -> paramiko.Transport:
        transport = self._transport = paramiko.Transport(link)  # type: ignore[arg-type]
        transport.local_version = CLIENT_VERSION
        # As in ssh, a ConnectTimeout covers the greeting. Otherwise the host's deadline is the one limit.
        transport.banner_timeout = self.config.connect_timeout or PATIENT_SECONDS
        transport.auth_timeout = PATIENT_SECONDS
        ours = transport.get_security_options()
        ours.kex = self._configured("KexAlgorithms", ours.kex)
        # GCM needs no separate MAC, which Paramiko checks in slow Python.
        ours.ciphers = sorted(self._configured("Ciphers", ours.ciphers), key=lambda name: "gcm" not in name)
        ours.digests = self._configured("MACs", ours.digests)
        # A host with several keys must show one that is known.
        ours.key_types = sorted(
            self._configured("HostKeyAlgorithms", ours.key_types),
            key=lambda name: ("ssh-rsa" if name.startswith("rsa-") else name) not in self.known.algorithms,
        )
        return transport

    def _configured(self, keyword: str, supported: Sequence[str]) -> list[str]:
        return [name for name in self.config[keyword].split(",") if name in supported]


def _signer(identity: Identity) -> paramiko.PKey:
    match identity.private:
        case Agent() as agent:
            return paramiko.AgentKey(_AgentForParamiko(agent), identity.public)  # type: ignore[arg-type]
        case str() as text:
            return paramiko.Ed25519Key.from_private_key(io.StringIO(text))
        case RSAPrivateKey() as key:
            return paramiko.RSAKey(key=key)
        case key:
            return paramiko.ECDSAKey(vals=(key, key.public_key()))


class _AgentForParamiko:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def _send_message(self, request: paramiko.Message) -> tuple[int, paramiko.Message]:
        reply = self._agent.ask(request.asbytes())
        return reply[0], paramiko.Message(reply[1:])
