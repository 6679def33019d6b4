"""`python -m cifeatures` is the same as `cifeatures`."""

import sys

from cifeatures.cli import main

sys.exit(main())
