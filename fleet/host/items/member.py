"""Items that are one part of a settings file. Its other bytes, mode, owner and links stay."""

import json
from typing import Any

from fleet.host.items.content import Content, digest
from fleet.host.items.file import FILE_LIMIT, File, staged_path
from fleet.host.items.item import Backups, Changes, Item, Write
from fleet.host.items.json_text import MOST_LEVELS, InvalidJson, JsonText, TooDeep, parse_value
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Call, to_bytes

SETTINGS = "settings.json"


class Member(Item):
    """Unless a kind says otherwise, it is the member whose key is `kind`."""

    check = "settings"
    follows_links = True
    switches_on = True

    @property
    def title(self) -> str:
        return f"{self.kind} in {self.path}"

    @property
    def settings(self) -> dict[str, Any]:
        """The whole file's values."""
        return self.file.json.values

    @staticmethod
    def spelled(text: str) -> Content:
        """The hash is of the value, since the client lays the file out anew whenever it saves."""
        return Content(digest(json.dumps(parse_value(text), sort_keys=True)), text)

    def holding(self, value: object) -> Content:
        return self.spelled(self.file.json.spell(self.kind, value))

    @classmethod
    def split_key(cls, key: str) -> tuple[str, str]:
        directory, _, part = key.partition(f"/{SETTINGS}#")
        return f"{directory}/{SETTINGS}", part

    @classmethod
    def why_unusable(cls, file: File) -> tuple[str, str] | None:
        problem = _why_not_settings(file)
        return super().why_unusable(file) or (problem and (f"{file.path} {problem[0]}", problem[1]))

    @classmethod
    def content_of(cls, file: File, part: str) -> Content:
        return absent_from(file) if (text := file.json.spelling_of(cls.kind)) is None else cls.spelled(text)

    @classmethod
    def matches_its_hash(cls, content: Content) -> bool:
        try:
            if content.text is None:
                return not content.exists and JsonText(content.blank_file or "").blank
            return cls.spelled(content.text).same_as(content)
        except (ValueError, RecursionError, InvalidJson):
            return False

    @classmethod
    def spliced(cls, settings: JsonText, changes: Changes) -> str:
        """The file's text with the changes of this kind."""
        [content] = changes.values()
        return (
            settings.with_member(cls.kind, content.text)
            if content.text
            else settings.without_member(cls.kind)
        )

    @classmethod
    def by_hand(cls, changes: Changes) -> str:
        [content] = changes.values()
        return f'set "{cls.kind}": {_laid_out(content.text)}' if content.text else f"delete {cls.kind}"

    def write(self, changes: Changes, backups: Backups) -> Write:
        text, staged = self._text_with(changes), staged_path(self.file.real)
        staging = [] if text is None else [Call("stage_with_mode_of", staged, self.file.real, text)]
        if staging and any(content.private for content in changes.values()):
            staging.append(Call("set_mode", staged, "600"))
        commit = Call("commit_if_unchanged", staged if staging else "", *self.file.as_observed)
        return Write(text, staging, commit, commit_compares=True, obstacle=self._obstacle(text, changes))

    def _obstacle(self, text: str | None, changes: Changes) -> Finding | None:
        answer = self.file.answer
        if "foreign_owner" in answer:
            cause = f"belongs to another account (uid {answer['foreign_owner']})"
            fix = "give it to this account, or run `fleet set HOST run_as=OWNER`"
        elif "read_only" in answer:
            cause, fix = "is read-only, or its directory is", "make it writable"
        elif answer["links"] not in ("", "1"):
            cause, fix = "has hard links, which a safe save would break", "use a symbolic link"
        elif len(to_bytes(text or "")) > FILE_LIMIT:
            cause, fix = f"would grow past {FILE_LIMIT // 2**20} MB, fleet's limit", "see what has filled it"
        else:
            return None
        subject = f"{self.path} leads to {self.file.real}, which" if "linked" in answer else self.path
        by_hand = ", ".join(kind.by_hand(own) for kind, own in _by_kind(changes).items())
        hint = f"{fix}; or {by_hand} where that file comes from"
        return Finding("write", "error", f"{subject} {cause}", hint, self.agent)

    def shown(self, content: Content, backups: Backups) -> str:
        """Only the member: the rest of the file can hold secrets."""
        return f"{_laid_out(content.text, indent=2)}\n" if content.text else ""

    def in_repository(self, repository: str) -> Finding:
        message = f"{self.path} leads into the git repository {repository}"
        hint = f"other machines that get its new {self.kind} from there need a deploy too"
        return Finding("drift", "warning", message, hint, self.agent)

    def _text_with(self, changes: Changes) -> str | None:
        """None for no file."""
        text = ""
        for index, (kind, own) in enumerate(_by_kind(changes).items()):
            text = kind.spliced(JsonText(text) if index else self.file.json, own)
        for content in changes.values() if text.strip("\ufeff{} \t\r\n") == "" else ():
            if content.no_file and "linked" not in self.file.answer:
                return None
            if content.blank_file is not None:
                return content.blank_file
        return text


def absent_from(file: File) -> Content:
    return Content(no_file=file.text is None, blank_file=file.text if file.json.blank else None)


def _by_kind(changes: Changes) -> dict[type[Member], Changes]:
    kinds = dict.fromkeys(type(item) for item in changes if isinstance(item, Member))
    return {kind: {item: changes[item] for item in changes if type(item) is kind} for kind in kinds}


def _why_not_settings(file: File) -> tuple[str, str] | None:
    """The cause and the fix."""
    if file.link is not None:
        return "is a link that leads round in a circle", "point the link at a file, or remove it"
    if file.text is None and "linked" in file.answer:
        return f"is a link to {file.real}, which does not exist", "create that file, or remove the link"
    try:
        _ = file.json
    except TooDeep:
        return f"is nested more than {MOST_LEVELS} levels deep, fleet's limit", "flatten it there"
    except InvalidJson as error:
        hint = "mend it there; until then the client ignores the whole file, permission rules included"
        return f"is not valid JSON: {error}", hint
    return None


def _laid_out(text: str, indent: int | None = None) -> str:
    value = json.loads(text, parse_int=lambda digits: int(digits) if len(digits) < 99 else digits)
    return json.dumps(value, indent=indent, sort_keys=True, ensure_ascii=False)
