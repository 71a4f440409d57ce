"""Open shells through the ssh program, in logins of their own or in shared ones."""

import os
import re
import secrets
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fleet.inventory.model import Endpoint
from fleet.ssh.background import give_up_if_over
from fleet.ssh.config import HostConfig, resolve, ssh_arguments
from fleet.ssh.deadline import Deadline
from fleet.ssh.openssh.askpass import Askpass
from fleet.ssh.openssh.errors import explain_ssh_failure
from fleet.ssh.openssh.master import Master, has_open_master
from fleet.ssh.openssh.questions import Questions
from fleet.ssh.options import ConnectOptions
from fleet.ssh.process import ProcessStreams
from fleet.ssh.programs import terminate
from fleet.ssh.prompts import Prompts
from fleet.ssh.shared_logins import SharedLogins
from fleet.ssh.shell import REMOTE_COMMAND, Unreachable
from fleet.ssh.streams import Shell

# What suits a person's session, but not a dialogue. Only those that `ssh -G` lists are passed,
# because an older ssh refuses a keyword that it does not know.
OVERRIDES = {
    "ClearAllForwardings": "yes",
    "ControlMaster": "no",
    "ForkAfterAuthentication": "no",
    "ForwardAgent": "no",
    "ForwardX11": "no",
    "LogLevel": "VERBOSE",  # which tells when the login is done
    "PermitLocalCommand": "no",
    "RemoteCommand": "none",
    "SessionType": "default",
    "StdinNull": "no",
    "Tunnel": "no",
    "UpdateHostKeys": "no",
}

# What VERBOSE adds, and no explanation needs.
_PROGRESS = re.compile(
    r"(?:Authenticated (?:to|using) |Transferred: sent |Bytes per second: |OpenSSH_\d).*\n"
)
# A socket's path has 103 bytes at most on macOS, and ssh first makes a master's under a longer name.
_LONGEST_TMPDIR = 103 - len("/fleet-12345678/12345678.1234567890123456")


class OpenSSHTransport:
    def __init__(self, options: ConnectOptions, prompts: Prompts) -> None:
        self._options = options
        self._prompts = prompts
        self._folder = _folder_for_sockets()
        self._askpass = Askpass(Path(self._folder.name, "ask"))
        self.logins = SharedLogins(self._log_in_to_share, Master.is_open)

    def open(self, config: HostConfig, reason: str, deadline: Deadline, *, shares_login: bool) -> Shell:
        # Where sshd has no room for another session in the master's login, ssh logs in by itself.
        flags = self.logins.to_machine(config.endpoint, deadline).socket_flags if shares_login else ()
        return self._start(config, f"openssh: {reason}", deadline, flags, [REMOTE_COMMAND], shares_login)

    def close(self) -> None:
        self.logins.close()
        self._askpass.close()
        self._folder.cleanup()

    def _log_in_to_share(self, endpoint: Endpoint, lifetime: Deadline) -> Master:
        config = resolve(endpoint, self._options.config_file, lifetime)
        if has_open_master(config, lifetime):
            return Master(endpoint.address, Path(config["ControlPath"]))
        master = Master(endpoint.address, Path(self._folder.name, secrets.token_hex(4)))
        master.await_login(self._start(config, "openssh", lifetime, flags=master.flags))
        return master

    def _start(
        self,
        config: HostConfig,
        route: str,
        deadline: Deadline,
        flags: Sequence[str] = (),
        command: Sequence[str] = (),
        is_logged_in: bool = False,
    ) -> Shell:
        # ssh takes the first value that it is given for a keyword.
        words = ["ssh", "-T", *flags, *override_flags(config, self._options)]
        endpoint, master = config.endpoint, None
        if (jump := config.jump) and not has_open_master(config, deadline):
            master = self.logins.to_jump_host(jump, deadline)
            words.append(master.proxy_flag)
            endpoint = replace(endpoint, jump=None)
        words += [*ssh_arguments(endpoint, config.config_file), *command]
        give_up_if_over(deadline)
        questions = Questions(config, self._options.password, self._prompts, deadline)
        streams = SSHStreams(words, master, questions, self._askpass)
        return Shell(route, streams, deadline, login_sign=b"" if is_logged_in else b"Authenticated to ")


class SSHStreams(ProcessStreams):
    def __init__(
        self, command: Sequence[str], master: Master | None, questions: Questions, askpass: Askpass
    ) -> None:
        self._config = questions.config
        self._master = master
        self._questions = questions
        self._failure: Unreachable | None = None
        super().__init__(command, askpass.environment(self._answer_or_stop))

    def explain_end(self, said: str) -> Unreachable:
        said = _PROGRESS.sub("", said)
        if self._failure:
            return self._failure
        if self.exit_status() != 255:
            return super().explain_end(said)
        if self._master and (failure := self._master.explain(said, self._config.place)):
            return failure
        return explain_ssh_failure(said, self._config, self._questions.obstacle)

    def close(self) -> None:
        self._questions.forget()
        super().close()
        terminate(self.process)

    def _answer_or_stop(self, question: str) -> str:
        try:
            return self._questions.answer(question)
        except BaseException as error:
            self._failure = error if isinstance(error, Unreachable) else Unreachable("interrupted")
            # Left without an answer, ssh would spend a login attempt on an empty password.
            terminate(self.process)
            raise


def _folder_for_sockets() -> tempfile.TemporaryDirectory[str]:
    """A private one, in TMPDIR unless a socket's path would be too long there, or ssh would expand it."""
    parent = tempfile.gettempdir()
    suits = len(os.fsencode(parent)) <= _LONGEST_TMPDIR and "${" not in parent
    return tempfile.TemporaryDirectory(prefix="fleet-", dir=parent if suits else "/tmp")


def override_flags(config: HostConfig, options: ConnectOptions) -> list[str]:
    overrides = {keyword: value for keyword, value in OVERRIDES.items() if config[keyword]}
    # ssh's limit includes the wait for a proxy, which may be asking the user something.
    if not config.proxied:
        overrides["ConnectTimeout"] = str(config.connect_seconds)
    if options.accept_new and config["StrictHostKeyChecking"] != "false":
        overrides["StrictHostKeyChecking"] = "accept-new"
    return [f"-o{keyword}={value}" for keyword, value in overrides.items()]
