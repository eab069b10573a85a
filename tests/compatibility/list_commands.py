"""Prints the commands and flags of the `otsing` that this interpreter has installed, as JSON."""

import json
from importlib import import_module
from importlib.metadata import entry_points

import click


def described(command):
    context, found = click.Context(command), {}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        info = parameter.to_info_dict()
        facts = {key: info.get(key) for key in ("required", "nargs", "multiple", "is_flag")}
        facts["default"] = (
            info["default"] if isinstance(info["default"], str | int | float) else None
        )
        facts |= {f"may be {choice}": True for choice in info["type"].get("choices", ())}
        if parameter in arguments:
            found[f"argument {arguments.index(parameter) + 1}"] = facts
        else:
            found |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], facts)
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            found[name] = described(command.get_command(context, name))
    return found


if __name__ == "__main__":
    [script] = entry_points(group="console_scripts", name="otsing")
    names = vars(import_module(script.module)).values()
    print(json.dumps(described(next(each for each in names if isinstance(each, click.Group)))))
