"""`cifeatures methods`: what --method accepts, and the options of each."""

from argparse import Namespace
from textwrap import wrap
from typing import Any

from cifeatures.cli.terminal import show, show_json
from cifeatures.methods.base import Method
from cifeatures.methods.registry import METHODS
from cifeatures.methods.settings import Setting


def run(arguments: Namespace) -> None:
    if arguments.json:
        show_json([_record(name, method) for name, method in METHODS.items()])
        return
    for name, method in METHODS.items():
        show(f"--method {name}", f"{method.title}. {method.summary}")
        for setting in method.settings:
            show(f"  {option_of(setting)} {'|'.join(setting.choices) or 'N'}")
            show(*(f"      {line}" for line in wrap(describe_setting(method, setting), 74)))
        show("")


def option_of(setting: Setting) -> str:
    return "--" + setting.name.replace("_", "-")


def describe_setting(method: type[Method], setting: Setting) -> str:
    default = getattr(method(), setting.name)
    return setting.help + ("" if default is None else f" (default: {default})")


def _record(name: str, method: type[Method]) -> dict[str, Any]:
    options = {option_of(setting): getattr(method(), setting.name) for setting in method.settings}
    return {"name": name, "title": method.title, "summary": method.summary, "defaults": options}
