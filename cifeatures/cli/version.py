"""`cifeatures --version`."""

from argparse import Namespace
from importlib.metadata import PackageNotFoundError, version


def run(arguments: Namespace) -> None:
    try:
        print(f"cifeatures {version('cifeatures')}")
    except PackageNotFoundError:
        print("cifeatures (run from its source folder, not installed)")
