"""`cifeatures` alone: open the dashboard."""

from argparse import Namespace

from cifeatures.dashboard.server.launch import launch


def run(arguments: Namespace) -> None:
    launch(arguments.port, not arguments.no_browser, arguments.host, arguments.listen)
