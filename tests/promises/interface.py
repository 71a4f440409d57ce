"""Print the commands and Python names of the fleet that this Python imports."""

import inspect
import json
import sys
from dataclasses import is_dataclass
from importlib import import_module

import click

from fleet.cli.main import fleet

# All that the released fleet/tasks.py imported, and what else a script had to use.
NAMES = {
    "fleet.errors": ["InputError", "Mistake"],
    "fleet.host.visit": ["Job"],
    "fleet.inventory.load": ["load"],
    "fleet.inventory.select": ["select"],
    "fleet.report.outcomes": ["show_result"],
    "fleet.report.text": ["show_mistakes"],
    "fleet.rollout": ["Pace", "Result", "roll_out", "sign"],
    "fleet.ssh.options": ["ConnectOptions"],
    "fleet.render": ["render"],
    "fleet.tasks": ["deploy", "diff", "verify"],
}
WHOLE_MODULES = ["fleet.agents", "fleet.inventory.model", "fleet.host.outcome"]


def flags():
    context = click.Context(fleet)
    return {
        name: {
            word: [each.nargs, each.multiple, each.envvar] for each in command.params for word in each.opts
        }
        for name in fleet.list_commands(context)
        for command in [fleet.get_command(context, name)]
    }


def described(thing):
    thing = getattr(thing, "body", thing)  # of a Fabric task
    if not (inspect.isfunction(thing) or (inspect.isclass(thing) and is_dataclass(thing))):
        return {"parameters": [], "members": []}
    parameters = [
        {"name": each.name, "kind": each.kind.name, "required": each.default is each.empty}
        for each in inspect.signature(thing).parameters.values()
    ]
    members = [name for name in dir(thing) if not name.startswith("_")] if inspect.isclass(thing) else []
    return {"parameters": parameters, "members": members}


def own_names(module):
    source = inspect.getsource(import_module(module))
    starts = ("class {}", "def {}(", "{} = ", "{}: ")
    return [
        name
        for name in vars(import_module(module))
        if not name.startswith("_") and any(f"\n{start.format(name)}" in source for start in starts)
    ]


if __name__ == "__main__":
    wanted = (
        json.loads(sys.argv[1]) if sys.argv[1:] else NAMES | {each: own_names(each) for each in WHOLE_MODULES}
    )
    names = {
        module: {name: described(getattr(import_module(module), name)) for name in listed}
        for module, listed in wanted.items()
    }
    print(json.dumps({"flags": flags(), "names": names}))
