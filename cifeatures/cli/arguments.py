"""Every command and option. Help must be instant, so this imports only the standard library."""

import re
from argparse import ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from argparse import RawDescriptionHelpFormatter as KeepLines
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

DEFAULT_METHOD = "constructor"
EXPERIMENTS = ("table2", "table3", "crossovers", "recovery", "flip-example", "flip-figures")
SETTING = "setting:"  # starts the name under which a method's own option is stored

EXAMPLES = """\
examples:
  cifeatures                                       open the dashboard
  cifeatures construct votes.csv --save model.json
  cifeatures apply model.json new.csv --output predicted.xlsx
  cifeatures compare votes.csv --report report.html
  cifeatures scan votes.csv --order 2 --permutations 99
  cifeatures reproduce table3

Each command has its own --help."""


def parse(argv: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="cifeatures",
        description="Find attributes that matter only together, and make readable features of them."
        "\nWith no command, open the dashboard.",
        epilog=EXAMPLES,
        formatter_class=KeepLines,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    parser.add_argument("--port", type=_whole(1, 65535), help="the dashboard's port")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser tab")
    parser.add_argument(
        "--host",
        metavar="NAME",
        help="serve a class: the name or address of this machine that they will type",
    )
    parser.add_argument(
        "--listen",
        metavar="ADDRESS",
        help="the address to listen on (default: 127.0.0.1, or with --host every address)",
    )
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, operands: str, summary: str, more: str = "") -> ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}. {more}"
        own = commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
        own.usage = f"%(prog)s {operands} [options]".replace("  ", " ")
        own.add_argument("--json", action="store_true", help="print the result as JSON")
        return own

    construct = command("construct", "FILE", "find features in a file and print their formulas")
    apply = command(
        "apply",
        "MODEL FILE",
        "add a saved model's features and predictions to a file",
        "Columns match by name. The result is printed as CSV unless --output is given.",
    )
    compare = command(
        "compare",
        "FILE",
        "score a tree and a scorecard, each with and without constructed features",
        "Scores come only from rows that the search never saw.",
    )
    scan = command(
        "scan",
        "FILE",
        "rank every subset of attributes by how much they interact",
        "It builds no features.",
    )
    reproduce = command(
        "reproduce",
        "[EXPERIMENT ...]",
        "run the experiments of the MFE2/GA and FLIP papers again",
        "Fresh numbers are printed beside the published ones, with a verdict on each claim.",
    )
    command("methods", "", "list the methods and the options that each one takes")
    _describe_construct(construct)
    _describe_apply(apply)
    _describe_compare(compare)
    _describe_scan(scan)
    _describe_reproduce(reproduce)

    wanted = _peek(argv)
    searching = {"construct": construct, "compare": compare}.get(wanted.command)
    if searching and (wanted.method or not wanted.help):
        _add_settings(searching, wanted.method or DEFAULT_METHOD)
    arguments = parser.parse_args(argv)
    if arguments.version:
        arguments.command = "version"
    arguments.command = arguments.command or "dashboard"
    return arguments


def _peek(argv: Sequence[str]) -> Namespace:
    """The method decides which options there are, so it has to be known before the rest."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("command", nargs="?")
    parser.add_argument("--method")
    parser.add_argument("-h", "--help", action="store_true")
    try:
        return parser.parse_known_args(argv)[0]
    except ArgumentError:  # the full parser will explain
        return parser.parse_args([])


def _describe_construct(parser: ArgumentParser) -> None:
    _add_data(parser)
    _add_method(parser)
    about = "for a truth table: no search, but the one feature that gives every row"
    parser.add_argument("--exact", action="store_true", help=about)
    _add_workers(parser, "the default search's opening scan")
    add = _output_group(parser)
    add("--save", metavar="MODEL.json", help="features, tree and scorecard, for `apply`")
    add("--output", "-o", help="the data with its new columns, as .csv or .xlsx")
    add("--function", metavar="FILE.py", help="a pandas function that computes the features")
    add("--tree", help="the tree: for Graphviz if FILE ends in .dot, otherwise as text")
    add("--scorecard", help="the scorecard, as text")


def _describe_apply(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file saved by `construct --save`")
    parser.add_argument("--probabilities", action="store_true", help="add a column for each class")
    parser.add_argument(
        "--learner", choices=["tree", "scorecard"], help="(default: the tree, if there is one)"
    )
    _add_file(parser)
    _output_group(parser)("--output", "-o", help="write the result here, as .csv or .xlsx")


def _describe_compare(parser: ArgumentParser) -> None:
    _add_data(parser)
    _add_method(parser)
    add = parser.add_argument_group("scoring (choose one)").add_mutually_exclusive_group()
    add.add_argument(
        "--folds", type=_whole(2), metavar="N", help="cross-validate in N folds (default: 10)"
    )
    add.add_argument(
        "--training-share",
        type=float,
        metavar="SHARE",
        help="train on this share of the rows, such as 0.7, and test as the dashboard does",
    )
    add.add_argument("--test", metavar="FILE", help="train on every row, and test on this file")
    _add_workers(parser, "the folds", jobs="threads")
    _output_group(parser)("--report", metavar="FILE.html", help="a page with trees and scores")


def _describe_scan(parser: ArgumentParser) -> None:
    _add_data(parser)
    add = partial(parser.add_argument_group("scan").add_argument, metavar="N")
    add(
        "--order", type=_whole(2, 5), default=3, help="the most attributes in a subset (default: 3)"
    )
    add("--top", type=_whole(1), default=20, help="subsets to print (default: 20)")
    add("--permutations", type=_whole(0), default=0, help="redraws for a p-value, such as 99")
    add("--seed", type=_whole(0), default=0, help="one seed, one result (default: 0)")
    _add_workers(parser, "the subsets and redraws", jobs="threads")


def _describe_reproduce(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "experiments",
        nargs="*",
        type=_experiment,
        metavar="EXPERIMENT",
        help=f"{', '.join(EXPERIMENTS)} (default: all, which takes minutes)",
    )
    add("--papers-only", action="store_true", help="leave out the default search, which is slower")
    add = partial(add, metavar="N")
    add("--runs", type=_whole(2), default=20, help="of each concept or set-up (default: 20)")
    add("--seed", type=_whole(0), default=0, help="one seed, one result (default: 0)")
    _add_workers(parser, "the runs", jobs="processes")


def _add_workers(parser: ArgumentParser, work: str, jobs: str | None = None) -> None:
    group = parser.add_argument_group("where to work (the result is the same)")
    add = group.add_mutually_exclusive_group().add_argument
    if jobs:
        add("--jobs", type=_whole(1), metavar="N", help=f"{jobs} to use (default: one a core)")
    add("--scheduler", type=_address, metavar="ADDRESS", help=f"send {work} to this Dask cluster")


def _add_file(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="CSV, xlsx, ARFF, Parquet, a truth table and more; - for stdin"
    )
    add = parser.add_argument_group("reading (each is guessed unless given)").add_argument
    add("--separator", type=_separator, metavar="MARK", help="such as ';', tab or space")
    add("--header", action="store_true", default=None, help="the first row holds names")
    add("--no-header", action="store_false", dest="header", default=None, help="it holds data")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: '.' or ','")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--missing", action="append", metavar="MARK", help="a mark for a missing value; repeatable")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--names", metavar="FILE", help="the .names file for C4.5 data")


def _add_data(parser: ArgumentParser) -> None:
    _add_file(parser)
    add = parser.add_argument_group("columns").add_argument
    add("--target", metavar="COLUMN", help="the column to predict (default: guessed, and shown)")
    add("--positive", metavar="CLASS", help="tell this class from all the others")
    add("--cut", type=_whole(2), metavar="N", help="cut a numeric target into N classes")
    add("--cut-at", type=float, action="append", metavar="NUMBER", help="or here; repeatable")
    add("--group", metavar="COLUMN", help="keep its rows together (default: an id that recurs)")
    add("--no-group", action="store_false", dest="group", default=None, help="split by row")
    add = partial(add, action="append", default=[], metavar="COLUMN")
    add("--ignore", help="set this column aside; repeatable")
    add("--nominal", help="read this column as named values; repeatable")
    add("--numeric", help="read this column as numbers; repeatable")


def _add_method(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "search",
        "A method's settings are options too, such as --population-size 200. "
        "`cifeatures methods` lists them.",
    ).add_argument
    add("--method", default=DEFAULT_METHOD, metavar="NAME", help="(default: %(default)s)")
    add("--seed", type=_whole(0), default=0, metavar="N", help="one seed, one result (default: 0)")


def _add_settings(parser: ArgumentParser, method_name: str) -> None:
    from cifeatures.cli.progress import Progress

    with Progress("Loading"):
        from cifeatures.cli.methods import describe_setting, option_of
        from cifeatures.methods.registry import METHODS

    if method_name not in METHODS:
        parser.error(f"there is no method {method_name!r}. Choose from {', '.join(METHODS)}.")
    method = METHODS[method_name]
    group = parser.add_argument_group(f"settings of {method.title}")
    for setting in method.settings:
        group.add_argument(
            option_of(setting),
            dest=SETTING + setting.name,
            type=str if setting.choices else int if setting.whole else float,
            choices=setting.choices or None,
            metavar=None if setting.choices else "N",
            help=describe_setting(method, setting).replace("%", "%%"),
        )


def _output_group(parser: ArgumentParser) -> Callable[..., Any]:
    group = parser.add_argument_group("files to write")
    group.add_argument("--force", action="store_true", help="replace files that already exist")
    return partial(group.add_argument, type=Path, metavar="FILE")


def _whole(low: int, high: int | None = None) -> Callable[[str], int]:
    def whole(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= (high or int(text)):
            limits = f"from {low} " + (f"to {high}" if high else "up")
            raise ArgumentTypeError(f"expected a whole number {limits}, not {text!r}")
        return int(text)

    return whole


def _experiment(text: str) -> str:
    if text not in EXPERIMENTS:
        raise ArgumentTypeError(f"expected one of {', '.join(EXPERIMENTS)}, not {text!r}")
    return text


def _address(text: str) -> str:
    """Dask would fill in an absent host or port with a guess of its own."""
    if not re.fullmatch(r"(\w+://)?[^/\s]+:\d+", text):
        raise ArgumentTypeError(f"expected an address such as tcp://HOST:8786, not {text!r}")
    return text


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
