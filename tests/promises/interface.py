"""Print the commands and Python names of the fleet that this Python imports."""

import inspect
import json
from dataclasses import fields, is_dataclass
from importlib import import_module
from importlib.util import find_spec

import click

from fleet.cli.main import fleet

# What docs/python.md shows: these modules, and the types that they return.
MODULES = ["fleet.api", "fleet.tasks"]


def flags():
    context = click.Context(fleet)
    return {
        name: {
            word: [each.nargs, each.multiple, each.envvar] for each in command.params for word in each.opts
        }
        for name in fleet.list_commands(context)
        for command in [fleet.get_command(context, name)]
    }


def parameters(function):
    return [
        {"name": each.name, "kind": each.kind.name, "required": each.default is each.empty}
        for each in inspect.signature(function).parameters.values()
    ]


def described(module):
    """By name, the parameters of each task and of `Fleet` and its methods, and no parameters for a member."""
    found = {}
    for name in module.__all__:
        thing = getattr(module, name)
        found[name] = parameters(getattr(thing, "body", thing)) if name == "Fleet" or name.islower() else []
        if is_dataclass(thing):
            for member in {*dir(thing), *(field.name for field in fields(thing))}:
                if not member.startswith("_"):
                    value = getattr(thing, member, None)
                    found[f"{name}.{member}"] = parameters(value) if inspect.isfunction(value) else []
    return found


if __name__ == "__main__":
    modules = [import_module(name) for name in MODULES if find_spec(name)]
    print(json.dumps({"flags": flags(), "names": {each.__name__: described(each) for each in modules}}))
