"""Acting as the `run_as` account, and why sudo, doas or su refused."""

import re
from collections.abc import Callable
from functools import partial

from fleet.host.remote.dialogue import Answer
from fleet.host.visit import Visit
from fleet.ssh.shell import Unreachable

# The words of sudo, and of sudo-rs.
_WRONG_PASSWORD = re.compile(r"incorrect password|Authentication failed, try again|incorrect authentication")


def enter_account(visit: Visit) -> None:
    account = visit.host.run_as
    if account is None:
        return
    refusal = try_sudo(visit, partial(visit.dialogue.enter, account))
    if not refusal.succeeded:
        cause, fix = why_refused(refusal)
        raise Unreachable(f"cannot act as {account}: {cause}", fix or f"log in as {account}, without run_as")


def try_sudo(visit: Visit, attempt: Callable[..., Answer]) -> Answer:
    """Without the password, then with it. A wrong one is tried once for each login, which more could lock."""
    answer, password, login = attempt(), visit.job.sudo_password, visit.host.endpoint
    if password is None or not _password_would_help(answer):
        return answer
    if login in visit.wrong_password_at:
        return Answer([*answer.records, ("wrong_password", "")])
    answer = attempt(password)
    if password_was_wrong(answer):
        visit.wrong_password_at.add(login)
    return answer


def _password_would_help(refusal: Answer) -> bool:
    # No wording is matched, since sudo and sudo-rs differ: asking is harmless where it does not help.
    return "refusal" in refusal and "sudo" in refusal.all("refused_by")


def password_was_wrong(answer: Answer) -> bool:
    return "wrong_password" in answer or bool(_WRONG_PASSWORD.search(answer["complaint"] + answer["output"]))


def why_refused(answer: Answer) -> tuple[str, str]:
    complaint = answer["refusal"] or answer["complaint"] or answer["output"]
    if password_was_wrong(answer):
        return "sudo refused the password", "try --ask-sudo-pass again with the login user's password"
    if "no_account" in answer:
        return "the host has no such account", "create it, or take it out of run_as"
    if "refusal" in answer and "refused_by" not in answer:
        return "the host has neither sudo nor doas", ""
    if "must have a tty" in complaint:
        return "sudo wants a terminal (requiretty)", "add `Defaults:USER !requiretty` to sudoers"
    if _password_would_help(answer) and ("password" in complaint or "authentication" in complaint):
        return "sudo wants a password", "add --ask-sudo-pass"
    return last_line(complaint) or "its shell ended at once", ""


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:300]
