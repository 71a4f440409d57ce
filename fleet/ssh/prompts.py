"""Questions for the user: one at a time, never twice, and with the host's clock standing still."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from fleet.ssh import failures
from fleet.ssh.background import PATIENT_SECONDS, await_result, give_up_if_over, in_background
from fleet.ssh.deadline import Deadline
from fleet.ssh.options import ConnectOptions

T = TypeVar("T")

# New hosts that turn up this soon after one another share a question.
GATHER_SECONDS = 0.5

NewKey = tuple[str, str]  # the name in known_hosts, and the fingerprint


class Prompts:
    def __init__(self, options: ConnectOptions) -> None:
        self._options = options
        self._terminal = threading.Lock()
        self._new_keys: dict[NewKey, str] = {}  # with the address that led there
        self._trusted: dict[NewKey, bool] = {}
        self._passphrases: dict[str, str] = {}

    def require_trust(
        self, address: str, name: str, fingerprint: str, deadline: Deadline, *, may_ask: bool = True
    ) -> None:
        if self._options.accept_new:
            return
        key = name, fingerprint
        if may_ask and (confirm := self._options.confirm):
            self._new_keys.setdefault(key, address)
            if self._in_turn(lambda: self._ask_trust(key, confirm), deadline):
                return
        raise failures.unknown_key(name, fingerprint)

    def secret(self, question: str, deadline: Deadline) -> str | None:
        """Ask for what is good for one login only. None without a terminal."""
        ask = self._options.ask_secret
        return self._in_turn(lambda: ask(question), deadline) if ask else None

    def passphrase(self, question: str, deadline: Deadline, wrong: str | None) -> str | None:
        """Ask once for all hosts, and again only if the answer proved `wrong`. Empty skips the key."""
        if not (ask := self._options.ask_secret):
            return None

        def recall_or_ask() -> str:
            if self._passphrases.get(question) in (None, wrong):
                self._passphrases[question] = ask(question)
            return self._passphrases[question]

        return self._in_turn(recall_or_ask, deadline)

    def _in_turn(self, ask: Callable[[], T], deadline: Deadline) -> T:
        def take_turn() -> T:
            with self._terminal:
                give_up_if_over(deadline)
                return ask()

        with deadline.own_time(PATIENT_SECONDS):
            return await_result(in_background(take_turn), deadline)

    def _ask_trust(self, key: NewKey, confirm: Callable[[str], bool]) -> bool:
        if key not in self._trusted:
            gathered: dict[NewKey, str] = {}
            while len(gathered) < len(self._new_keys):
                gathered = self._new_keys.copy()
                time.sleep(GATHER_SECONDS)
            waiting = {each: address for each, address in gathered.items() if each not in self._trusted}
            self._trusted |= dict.fromkeys(waiting, confirm(trust_question(waiting)))
        return self._trusted[key]


def trust_question(new_keys: dict[NewKey, str]) -> str:
    rows = sorted(
        (name if address in ("", name) else f"{address} ({name})", fingerprint)
        for (name, fingerprint), address in new_keys.items()
    )
    width = max(len(host) for host, _ in rows)
    table = "".join(f"  {host:{width}}  {fingerprint}\n" for host, fingerprint in rows)
    if len(rows) == 1:
        return f"This host is not in known_hosts:\n{table}Trust its key?"
    return f"These {len(rows)} hosts are not in known_hosts:\n{table}Trust their keys?"
