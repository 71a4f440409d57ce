"""What fleet owns on a host. A new kind is a class of `Item`, named here."""

from fleet.host.items.item import Item
from fleet.host.items.plugin import PluginFile, PluginManifest
from fleet.host.items.rule import Rule
from fleet.host.items.script import Script, WrappedFile
from fleet.host.items.status_line import StatusLine
from fleet.host.items.theme import Theme, ThemeFile

KINDS: dict[str, type[Item]] = {
    each.kind: each
    for each in (WrappedFile, PluginFile, PluginManifest, ThemeFile, Theme, Rule, Script, StatusLine)
}
