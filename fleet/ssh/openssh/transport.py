"""Open shells through the ssh program."""

import re
import threading
from collections import defaultdict
from contextlib import ExitStack

from fleet.ssh import failures
from fleet.ssh.background import PATIENT_SECONDS, give_up_if_over
from fleet.ssh.config import HostConfig, ssh_arguments
from fleet.ssh.deadline import Deadline
from fleet.ssh.openssh.askpass import Askpass
from fleet.ssh.openssh.errors import explain_ssh_failure
from fleet.ssh.options import ConnectOptions
from fleet.ssh.process import ProcessStreams
from fleet.ssh.programs import terminate
from fleet.ssh.prompts import Prompts
from fleet.ssh.shell import REMOTE_COMMAND, Shell, Unreachable
from fleet.ssh.streams import StreamShell

# ssh logs in to a jump host once per target, and sshd drops logins when ten are under way.
LOGINS_PER_JUMP_HOST = 8

# What suits a person's session, but not a dialogue. Only those that `ssh -G` lists are passed,
# because an older ssh refuses a keyword that it does not know.
OVERRIDES = {
    "ClearAllForwardings": "yes",
    "ControlMaster": "no",
    "ForkAfterAuthentication": "no",
    "ForwardAgent": "no",
    "ForwardX11": "no",
    "LogLevel": "INFO",
    "PermitLocalCommand": "no",
    "RemoteCommand": "none",
    "SessionType": "default",
    "StdinNull": "no",
    "Tunnel": "no",
    "UpdateHostKeys": "no",
}

NEW_HOST = re.compile(
    r"The authenticity of host '([^ ']+).*?(\S+) key fingerprint is:? (\S+?)\.?\n", re.DOTALL
)


class OpenSSHTransport:
    def __init__(self, options: ConnectOptions, prompts: Prompts) -> None:
        self._options = options
        self._prompts = prompts
        self._askpass = Askpass()
        self._lock = threading.Lock()
        self._turns = defaultdict[str, threading.Semaphore](lambda: threading.Semaphore(LOGINS_PER_JUMP_HOST))

    def open(self, config: HostConfig, reason: str, deadline: Deadline) -> Shell:
        with ExitStack() as logging_in:
            if first_jump := config["ProxyJump"].partition(",")[0]:
                with self._lock:
                    turns = self._turns[first_jump]
                with deadline.own_time(PATIENT_SECONDS):
                    logging_in.enter_context(turns)
            give_up_if_over(deadline)
            streams = SSHStreams(config, self._options, self._prompts, self._askpass, deadline)
            shell = StreamShell(f"openssh: {reason}", streams, on_life=logging_in.pop_all().close)
        deadline.closes(shell.close)
        return shell

    def close(self) -> None:
        self._askpass.close()


class SSHStreams(ProcessStreams):
    def __init__(
        self,
        config: HostConfig,
        options: ConnectOptions,
        prompts: Prompts,
        askpass: Askpass,
        deadline: Deadline,
    ) -> None:
        self._config = config
        self._password = options.password
        self._prompts = prompts
        self._deadline = deadline
        self._answers: dict[str, str] = {}
        self._obstacle = ""
        self._failure: Unreachable | None = None
        super().__init__(command_for(config, options), askpass.environment(self._answer_or_stop))

    def explain_end(self, said: str) -> Unreachable:
        if self._failure:
            return self._failure
        if self.exit_status() != 255:
            return super().explain_end(said)
        return explain_ssh_failure(said, self._config, self._obstacle)

    def close(self) -> None:
        self._answers.clear()
        super().close()
        terminate(self.process)

    def _answer_or_stop(self, question: str) -> str:
        try:
            self._answers[question] = self._answer(question)
        except BaseException as error:
            self._failure = error if isinstance(error, Unreachable) else Unreachable("interrupted")
            # Left without an answer, ssh would spend a login attempt on an empty password.
            terminate(self.process)
            raise
        return self._answers[question]

    def _answer(self, question: str) -> str:
        if new := NEW_HOST.match(question):
            name, kind, digest = new.groups()
            # The question may be about a jump host.
            address = "" if self._config["ProxyJump"] else self._config.endpoint.address
            self._prompts.require_trust(address, name, f"{kind} {digest}", self._deadline)
            return "yes"
        shown = failures.printable(question).strip()
        # A server's own questions cannot pass for this one: ssh puts `(user@host)` before them.
        if key := re.match(r"Enter passphrase for key '(.*)'", shown):
            passphrase = self._prompts.passphrase(
                f"{shown} ", self._deadline, wrong=self._answers.get(question)
            )
            if not passphrase:
                self._obstacle = f"{key[1]} needs its passphrase: ssh-add it, or run in a terminal"
            return passphrase or ""
        if re.search(r"('s |\) )password( for \S+)?:$", shown, re.IGNORECASE):
            return self._password_once(question)
        if (answer := self._prompts.secret(f"{shown} ", self._deadline)) is not None:
            return answer
        raise Unreachable(f"ssh asks, with no terminal to answer on: {shown}", "run fleet in a terminal")

    def _password_once(self, question: str) -> str:
        user, place = self._config["User"], self._config.place
        if self._config["ProxyJump"] and (asker := re.match(r"\(?(\S+)@([^')]+)", question)):
            user, place = asker.groups()
        if self._password is None:
            raise failures.login_refused(user, place, ["password"], self._obstacle)
        if question in self._answers:
            raise failures.password_refused(user, place)
        return self._password


def command_for(config: HostConfig, options: ConnectOptions) -> list[str]:
    overrides = {keyword: value for keyword, value in OVERRIDES.items() if config[keyword]}
    # ssh's limit includes the wait for a proxy, which may be asking the user something.
    if not config.proxied:
        overrides["ConnectTimeout"] = str(config.connect_seconds)
    if options.accept_new and config["StrictHostKeyChecking"] != "false":
        overrides["StrictHostKeyChecking"] = "accept-new"
    flags = [f"-o{keyword}={value}" for keyword, value in overrides.items()]
    return ["ssh", "-T", *flags, *ssh_arguments(config.endpoint, config.config_file), REMOTE_COMMAND]
