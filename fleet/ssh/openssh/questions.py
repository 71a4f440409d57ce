"""Answer what the ssh program asks during one login."""

import re

from fleet.ssh import failures
from fleet.ssh.config import HostConfig
from fleet.ssh.deadline import Deadline
from fleet.ssh.prompts import Prompts
from fleet.ssh.shell import Unreachable

NEW_HOST = re.compile(
    r"The authenticity of host '([^ ']+).*?(\S+) key fingerprint is:? (\S+?)\.?\n", re.DOTALL
)


class Questions:
    def __init__(
        self, config: HostConfig, password: str | None, prompts: Prompts, deadline: Deadline
    ) -> None:
        self.obstacle = ""  # why a key could not be offered
        self._config = config
        self._password = password
        self._prompts = prompts
        self._deadline = deadline
        self._answers: dict[str, str] = {}

    def answer(self, question: str) -> str:
        """Raise `Unreachable` where the login must not go on."""
        self._answers[question] = answer = self._answer(question)
        return answer

    def forget(self) -> None:
        self._answers.clear()

    def _answer(self, question: str) -> str:
        if new := NEW_HOST.match(question):
            name, kind, digest = new.groups()
            self._prompts.require_trust(
                self._config.endpoint.address, name, f"{kind} {digest}", self._deadline
            )
            return "yes"
        shown = failures.printable(question).strip()
        # A server's own questions cannot pass for this one: ssh puts `(user@host)` before them.
        if key := re.match(r"Enter passphrase for key '(.*)'", shown):
            passphrase = self._prompts.passphrase(
                f"{shown} ", self._deadline, wrong=self._answers.get(question)
            )
            if not passphrase:
                self.obstacle = f"{key[1]} needs its passphrase: ssh-add it, or run in a terminal"
            return passphrase or ""
        if re.search(r"('s |\) )password( for \S+)?:$", shown, re.IGNORECASE):
            return self._password_once(question)
        if (answer := self._prompts.secret(f"{shown} ", self._deadline)) is not None:
            return answer
        raise Unreachable(f"ssh asks, with no terminal to answer on: {shown}", "run fleet in a terminal")

    def _password_once(self, question: str) -> str:
        user, place = self._config["User"], self._config.place
        if self._password is None:
            raise failures.login_refused(user, place, ["password"], self.obstacle)
        if question in self._answers:
            raise failures.password_refused(user, place)
        return self._password
