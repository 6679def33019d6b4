"""`cifeatures reproduce`, under a name that can be recorded: `python -m benchmarks.reproduce`"""

import sys

from cifeatures.cli import main

if __name__ == "__main__":
    sys.exit(main(["reproduce", *sys.argv[1:]]))
