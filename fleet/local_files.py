"""Reading and writing files on the machine that runs fleet."""

import fcntl
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fleet.errors import InputError, Mistake

MOST_BYTES = 8 * 1024 * 1024


def in_home(name: str) -> Path:
    # pathlib's expanduser raises for an unknown account, and for a user id that has none.
    return Path(os.path.expanduser(name))  # noqa: PTH111


def read_stdin() -> str:
    name = Path("stdin")
    return decoded(within_limit(sys.stdin.buffer.read(MOST_BYTES + 1), name), name)


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), path)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return within_limit(file.read(MOST_BYTES + 1), path)
    except OSError as error:
        raise InputError(Mistake(str(path), f"cannot be read: {error.strerror}", "check the path")) from None


def within_limit(data: bytes, path: Path) -> bytes:
    if len(data) > MOST_BYTES:
        raise InputError(
            Mistake(str(path), "is larger than the limit of 8 MB", "check the path, or split it")
        )
    return data


def decoded(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(Mistake(str(path), f"line {line} is not UTF-8", "save the file as UTF-8")) from None


def write_file(path: Path, data: bytes, hint: str, mode: int | None = None) -> None:
    with one_writer_of(path), drafted(path, data, hint, mode) as (draft, target):
        draft.replace(target)


@contextmanager
def drafted(path: Path, data: bytes, hint: str, mode: int | None = None) -> Iterator[tuple[Path, Path]]:
    """A complete new file, and the file behind any link that it is meant to be renamed over.

    The draft has that file's mode unless one is given, and its owner where allowed. `hint` is for a failure.
    The caller holds `one_writer_of(path)`, so any other draft in the folder was left by a killed fleet.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".fleet-{secrets.token_hex(8)}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        old = target.stat() if target.exists() else None
        if old and not (stat.S_ISREG(old.st_mode) and os.access(target, os.W_OK)):
            raise OSError(0, "it is read-only" if stat.S_ISREG(old.st_mode) else "it is not a regular file")
        if old and old.st_nlink > 1:
            hint = "make the other name a symbolic link, or a copy"
            raise OSError(0, "it has a hard link, which would keep the old content")
        for abandoned in target.parent.glob(f".fleet-{'[0-9a-f]' * 16}.tmp"):
            with suppress(OSError):  # it may be another account's
                abandoned.unlink()
        draft.touch(0o600 if old or mode else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        for owner in ((-1, old.st_gid), (old.st_uid, -1)) if old else ():
            with suppress(PermissionError):
                os.chown(draft, *owner)
        if mode := mode or (old and stat.S_IMODE(old.st_mode)):
            draft.chmod(mode)
        yield draft, target
    except OSError as error:
        raise InputError(Mistake(str(path), f"cannot be written: {error.strerror}", hint)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def one_writer_of(path: Path) -> Iterator[None]:
    """Keeps two writers from both going by the same old file. Lock the folder, as the file is replaced."""
    folder = Path(os.path.realpath(path)).parent
    with ExitStack() as held:
        with suppress(OSError):  # some network file systems have no locks
            folder.mkdir(parents=True, exist_ok=True)
            held.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
