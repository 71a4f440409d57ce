"""The latest status line on a host that was not fleet's: what `wrap = "existing"` and `fleet pull` take."""

from fleet.host.files.command_words import runs
from fleet.host.files.content import Content, StatusLine, command_in
from fleet.host.files.facts import Facts, Installation
from fleet.host.files.seen import File, ScriptFile, TrackedFile
from fleet.host.files.state import Record
from fleet.rendering.script import is_rendered_script


def their_line(installation: Installation, facts: Facts) -> Content | None:
    """The statusLine of the user's own line. One that only ever ran fleet's script does not count."""
    line = latest_of_theirs(installation.settings, facts)
    if line is None or not isinstance(command_in(line), str):
        return None
    script = script_run_by(line, facts)
    return None if script and not latest_of_theirs(script, facts) else line


def is_theirs(file: TrackedFile, facts: Facts) -> bool:
    """Whether it now holds someone's own line. A hand edit of fleet's line is still fleet's line."""
    intended = facts.intended(file)
    if isinstance(file, ScriptFile):
        is_ours = intended is not None and intended.sha256 == file.actual.sha256
        return file.actual.exists and not is_ours and _is_own_script(file)
    script = script_run_by(file.actual, facts)
    return is_theirs(script, facts) if script else isinstance(command_in(file.actual), str)


def latest_of_theirs(file: TrackedFile, facts: Facts) -> Content | None:
    """What it holds now, or else the last such content that a deploy replaced."""
    if is_theirs(file, facts):
        return file.actual
    record = facts.records.get(file.path)
    if record is None or record.intended is None:
        return None
    if later := _replaced_later(record, facts):
        return later
    # They may have put their script in the place of fleet's, and kept the statusLine that runs it.
    script = script_run_by(record.intended, facts) if isinstance(record.intended, StatusLine) else None
    if script and script.path in facts.records and _replaced_later(facts.records[script.path], facts):
        return record.intended
    return record.original if record.original.exists else None


def script_run_by(status_line: Content, facts: Facts) -> ScriptFile | None:
    """The tracked script that this statusLine runs, if any."""
    command = command_in(status_line)
    return next((file for file in facts.files if isinstance(file, ScriptFile) and runs(command, file)), None)


def _replaced_later(record: Record, facts: Facts) -> Content | None:
    """The user's content that a deploy after the first replaced.

    State from 0.1.0 has no `theirs`, so there only what the last deploy replaced is known.
    """
    previous, ours = record.previous, record.previously_intended
    if previous and previous.backup and ours:
        if record.kind == "settings" and command_in(previous) not in (command_in(ours), None):
            return previous
        if (backup := facts.backups.get(previous.backup)) and _is_own_script(backup):
            return previous
    return record.theirs


def _is_own_script(file: File) -> bool:
    return (file.link is not None and "link_to_export" not in file.seen) or (
        file.text is not None and not is_rendered_script(file.text)
    )
