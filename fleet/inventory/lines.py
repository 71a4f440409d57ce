"""The folder beside the inventory where pulled status lines go."""

from pathlib import Path

from fleet.errors import InputError, Mistake


def save_line(folder: Path, host_name: str, ending: str, script: bytes) -> str:
    """Returns its path as `wrap` names it. It never overwrites."""
    name = f"lines/{host_name.replace('/', '_')}{ending}"
    path = folder / name
    try:
        path.parent.mkdir(exist_ok=True)
        file = path.open("xb")
    except OSError as error:
        if not path.is_file():
            raise _cannot_write(path, error) from None
        raise InputError(
            Mistake(str(path), "exists, and pull never overwrites", "move it away first")
        ) from None
    try:
        with file:
            file.write(script)
    except OSError as error:
        path.unlink()
        raise _cannot_write(path, error) from None
    return name


def _cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(Mistake(str(path), f"cannot be written: {error.strerror}", "mend that, and pull again"))
