"""`cifeatures` alone: open the dashboard."""

from argparse import Namespace

from cifeatures.dashboard.launch import launch


def run(arguments: Namespace) -> None:
    launch(port=arguments.port, open_browser=not arguments.no_browser)
