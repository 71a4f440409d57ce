"""Answer what the ssh program asks during one login."""

import re
from dataclasses import dataclass, field

from fleet.ssh import failures
from fleet.ssh.config import HostConfig
from fleet.ssh.deadline import Deadline
from fleet.ssh.prompts import Prompts
from fleet.ssh.shell import Unreachable

NEW_HOST = re.compile(
    r"The authenticity of host '([^ ']+).*?(\S+) key fingerprint is:? (\S+?)\.?\n", re.DOTALL
)


@dataclass
class Questions:
    config: HostConfig
    password: str | None = field(repr=False)
    prompts: Prompts
    deadline: Deadline
    obstacle: str = ""  # why a key could not be offered
    _answers: dict[str, str] = field(default_factory=dict, repr=False)

    def answer(self, question: str) -> str:
        """Raise `Unreachable` where the login must not go on."""
        self._answers[question] = answer = self._answer(question)
        return answer

    def forget(self) -> None:
        self._answers.clear()

    def _answer(self, question: str) -> str:
        if new := NEW_HOST.match(question):
            name, kind, digest = new.groups()
            self.prompts.require_trust(self.config.endpoint.address, name, f"{kind} {digest}", self.deadline)
            return "yes"
        shown = failures.printable(question).strip()
        # A server's own questions cannot pass for this one: ssh puts `(user@host)` before them.
        if key := re.match(r"Enter passphrase for key '(.*)'", shown):
            passphrase = self.prompts.passphrase(
                f"{shown} ", self.deadline, wrong=self._answers.get(question)
            )
            if not passphrase:
                self.obstacle = f"{key[1]} needs its passphrase: ssh-add it, or run in a terminal"
            return passphrase or ""
        if re.search(r"('s |\) )password( for \S+)?:$", shown, re.IGNORECASE):
            return self._password_once(question)
        if (answer := self.prompts.secret(f"{shown} ", self.deadline)) is not None:
            return answer
        raise Unreachable(f"ssh asks, with no terminal to answer on: {shown}", "run fleet in a terminal")

    def _password_once(self, question: str) -> str:
        user, place = self.config["User"], self.config.place
        if self.password is None:
            raise failures.login_refused(user, place, ["password"], self.obstacle)
        if question in self._answers:
            raise failures.password_refused(user, place)
        return self.password
