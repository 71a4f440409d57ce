"""Inventories from text."""

from pathlib import Path

import pytest

from fleet.errors import InputError
from fleet.inventory.load import parse
from fleet.inventory.wording import Refusal

PATH = Path("inventory.toml")


def inventory(text):
    return parse(text, PATH)


def hosts(text):
    return {host.name: host for host in inventory(text).hosts}


def only_host(text):
    (host,) = inventory(text).hosts
    return host


def mistakes_of(action, *arguments):
    """Each mistake as `place: message; hint`."""
    with pytest.raises((InputError, Refusal)) as caught:
        action(*arguments)
    if isinstance(caught.value, Refusal):
        return [f"{caught.value.message}; {caught.value.hint}"]
    return [
        f"{each.place}: {each.message}; {each.hint}".removeprefix(f"{PATH}: ")
        for each in caught.value.mistakes
    ]


def mistakes(text):
    return mistakes_of(inventory, text)
