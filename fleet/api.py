"""fleet from Python; docs/python.md is the manual. The commands, the tasks and the demo all come this way."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path

from fleet.errors import InputError, Mistake
from fleet.host.outcome import Change, Finding, Outcome
from fleet.host.visit import Job
from fleet.inventory.load import load
from fleet.inventory.model import Host
from fleet.inventory.select import select, select_one
from fleet.rollout import Pace, Result, open_pool, sign
from fleet.rollout.adoptions import check_hosts_adopted_from
from fleet.rollout.colors import keep_colors
from fleet.rollout.forgetting import retire
from fleet.rollout.one_deploy import undo_one_deploy
from fleet.ssh.options import ConnectOptions

__all__ = ["Change", "Finding", "Fleet", "Host", "InputError", "Mistake", "Outcome", "Result"]

_LARGEST = 10**9  # a timer overflows at about ten times as many seconds


@dataclass(frozen=True)
class Fleet:
    """The hosts of an inventory, which is read anew for each command.

    It prints nothing and never exits. A mistake raises `InputError` before any connection; what goes wrong on
    a host is in that host's outcome.
    """

    inventory: str | PathLike[str] | None = None  # None for the usual places
    ssh_config: str | PathLike[str] | None = None
    parallel: int = 64
    _: KW_ONLY
    timeout: float = 60  # seconds for each host
    accept_new: bool = False
    password: str | None = field(default=None, repr=False)
    sudo_password: str | None = field(default=None, repr=False)
    # These three are called in the caller's own thread. Without the first two, nothing is ever asked.
    confirm: Callable[[str], bool] | None = None  # whether to trust a new host key
    ask_secret: Callable[[str], str] | None = None  # a passphrase, a password or a code
    on_done: Callable[[Outcome], None] = lambda _: None

    def hosts(self, *targets: str, exclude: Sequence[str] = (), undoing: bool = False) -> tuple[Host, ...]:
        """A target is a host, a group or a glob; none means all. `undoing` suggests no other for a typo."""
        _require_all(str, targets, "targets", 'give each by itself: deploy("web-01", "prod")')
        excluded = [exclude] if isinstance(exclude, str) else exclude
        return select(load(_path(self.inventory)), targets, excluded, undoing=undoing)

    def host(self, name: str) -> Host:
        return select_one(load(_path(self.inventory)), name)

    def deploy(
        self,
        *targets: str,
        exclude: Sequence[str] = (),
        canary: int | None = None,
        max_fail: int | None = None,
        adopt: bool = False,
        force: bool = False,
    ) -> Result:
        hosts = self.hosts(*targets, exclude=exclude)
        return self.run("deploy", hosts, canary=canary, max_fail=max_fail, adopt=adopt, force=force)

    def diff(self, *targets: str, exclude: Sequence[str] = ()) -> Result:
        return self.run("diff", self.hosts(*targets, exclude=exclude))

    def verify(
        self, *targets: str, exclude: Sequence[str] = (), live: bool = False, strict: bool = False
    ) -> Result:
        return self.run("verify", self.hosts(*targets, exclude=exclude), live=live, strict=strict)

    def rollback(self, *targets: str, exclude: Sequence[str] = (), dry_run: bool = False) -> Result:
        """With a group or a glob, it undoes only the latest deploy among those hosts."""
        hosts = self.hosts(*_at_least_one(targets), exclude=exclude, undoing=True)
        return self.run("rollback", hosts, dry_run=dry_run, named=targets)

    def remove(
        self,
        *targets: str,
        exclude: Sequence[str] = (),
        forget: bool = False,
        gone: bool = False,
        dry_run: bool = False,
    ) -> Result:
        hosts = self.hosts(*_at_least_one(targets), exclude=exclude, undoing=True)
        return self.run("remove", hosts, forget=forget, gone=gone, dry_run=dry_run)

    def pull(self, name: str) -> Result:
        """Save the host's own status line beside the inventory; the outcome's `own_line` says where."""
        return self.run("pull", [self.host(name)])

    def run(
        self,
        command: str,
        hosts: Sequence[Host],
        *,
        canary: int | None = None,
        max_fail: int | None = None,
        adopt: bool = False,
        force: bool = False,
        live: bool = False,
        wait: int = 60,
        strict: bool = False,
        forget: bool = False,
        gone: bool = False,
        dry_run: bool = False,
        named: Sequence[str] = (),
    ) -> Result:
        """Any command by its name, `capture` and the five steps of a deploy included."""
        _require_positive(
            parallel=self.parallel, timeout=self.timeout, canary=canary or None, max_fail=max_fail
        )
        _require_all(Host, hosts, "hosts", "get them from hosts()")
        if gone and not (command == "remove" and forget):
            hint = "for a server that no longer exists, give remove both --forget and --gone"
            raise InputError(Mistake("--gone", "only goes with --forget", hint))
        if dry_run and command not in ("rollback", "remove"):
            raise InputError(
                Mistake("dry_run", "only goes with rollback and remove", "for a deploy, run diff")
            )
        inventory, ssh_config = _path(self.inventory), _path(self.ssh_config)
        job = Job(
            signature=sign(command),
            adopt=adopt,
            force=force,
            dry_run=dry_run,
            live=live,
            strict=strict,
            wait_seconds=wait,
            sudo_password=self.sudo_password,
            inventory_path=inventory,
            ssh_config=ssh_config,
        )
        connect = ConnectOptions(ssh_config, self.accept_new, self.password, self.confirm, self.ask_secret)
        pace = Pace(self.parallel, self.timeout, canary or 0, max_fail)
        exact = {host.name for host in hosts if len(hosts) == 1 or {host.name, host.listed_name} & {*named}}
        chooses_deploy = command == "rollback" and len(exact) < len(hosts)
        with open_pool(hosts, connect, pace, comes_back=chooses_deploy) as pool:
            if chooses_deploy:
                return undo_one_deploy(pool.without_brakes(), job, hosts, exact, self.on_done)
            run_on = partial(pool.roll_out, job, on_done=self.on_done)
            if command == "remove" and forget:
                return retire(job, hosts, run_on, self.on_done, gone=gone)
            result = run_on(hosts)
            if command in ("deploy", "push_script"):
                result = replace(result, findings=list(keep_colors(job, hosts, result.outcomes)))
            if adopt and not result.interrupted:
                check_hosts_adopted_from(pool, job, hosts, result.outcomes)
            return result


def _path(path: str | PathLike[str] | None) -> Path | None:
    return None if path is None else Path(path)


def _at_least_one(targets: Sequence[str]) -> Sequence[str]:
    """Elsewhere no targets means all, but a list that came out empty must not undo the whole fleet."""
    if not targets:
        raise InputError(Mistake("targets", "name the hosts to undo", 'for all of them, give "*"'))
    return targets


def _require_positive(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not (isinstance(number, int | float) and 0 < number <= _LARGEST):
            message = f"must be more than 0 and at most {_LARGEST}, not {number!r}"
            raise InputError(Mistake(name, message, "change it, or leave it out"))


def _require_all(kind: type, values: Sequence[object], name: str, hint: str) -> None:
    if not all(isinstance(each, kind) for each in values):
        raise InputError(Mistake(name, f"must each be a {kind.__name__}", hint))
