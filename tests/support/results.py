"""Read what fleet reported, and what it left on a host."""

import json
import os
import stat

from tests.support.command import FLEET, run_fleet
from tests.support.forked import run_forked

SCRIPT = ".claude/statusline.sh"
SETTINGS = ".claude/settings.json"
STATE_DIR = ".local/state/fleet"
STATE = f"{STATE_DIR}/state.json"

OWN_SCRIPT = "#!/bin/sh\necho my own line\n"
OWN_SETTINGS = """{
\t"env": {"TOKEN": "s3cret-token"},
\t"statusLine": {"type":"command", "command":"echo mine"},
\t"big": 12345678901234567890, "exact": 1.0,
\t"permissions": {"deny": ["Bash(rm:*)", "caf\\u00e9 日本"]}
}"""


def client_of(version):
    """The start of a stand-in for Claude Code, whose doctor accepts any settings."""
    return f"""case $1 in
  --version) exec echo '{version} (Claude Code)' ;;
  doctor) exec echo 'Auto-update channel: stable' ;;
esac
"""


def report(lab, command, *arguments, program=FLEET):
    """The one host's part of `--json`, with the exit code and the whole output beside it."""
    words = lab.arguments(command, "--json", *arguments)
    run = run_forked(*words) if program == FLEET else run_fleet(*words, program=program)
    assert "hosts" in run.json, run.out
    [host] = run.json["hosts"]
    assert "fault in fleet" not in run.out, run.out
    return Report(host | {"code": run.code, "text": run.out})


class Report(dict):
    __getattr__ = dict.__getitem__

    @property
    def verdict(self):
        return self.status, self.code

    @property
    def actions(self):
        return [(change["action"], change["path"]) for change in self.changes]

    def checks(self, level):
        """A busy test machine can make any script slow, so `speed` is asked for by name."""
        return {each["check"] for each in self.findings if each["level"] == level} - {"speed"}

    def said(self, check):
        """The messages and hints of that check."""
        return "\n".join(
            f"{each['message']} | {each['hint']}" for each in self.findings if each["check"] == check
        )


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    path.chmod(mode)
    return path


def give_own_files(home):
    write(home / SCRIPT, OWN_SCRIPT, 0o750)
    write(home / SETTINGS, OWN_SETTINGS, 0o640)


def edit_settings(home, **members):
    """Save them as the client does: by rename, laid out anew, in another order."""
    path = home / SETTINGS
    values = json.loads(path.read_text()) | members
    kept = {key: value for key, value in values.items() if value is not None}
    write(path.with_name("saving"), json.dumps(kept, indent=2, sort_keys=True) + "\n").replace(path)


def status_line(home, folder=".claude"):
    return json.loads((home / folder / "settings.json").read_text(encoding="utf-8-sig")).get("statusLine")


def snapshot(folder, *, times=False):
    """Every file and link below it, with its mode; with `times`, also directories and any sign of a write."""
    found = {}
    for path in folder.rglob("*"):
        about = path.lstat()
        if times or not stat.S_ISDIR(about.st_mode):
            content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()  # noqa: PTH115
            stamp = (about.st_ino, about.st_mtime_ns, about.st_ctime_ns) if times else ()
            found[str(path.relative_to(folder))] = (content, stat.S_IMODE(about.st_mode), *stamp)
    return found


def without_backups(home):
    return {
        name: about for name, about in snapshot(home).items() if not name.startswith(f"{STATE_DIR}/backups/")
    }


def backups(home):
    return [
        path.read_bytes() for path in sorted((home / STATE_DIR).glob("backups/*")) if not path.is_symlink()
    ]
