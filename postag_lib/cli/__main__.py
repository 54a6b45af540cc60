"""`python -m postag_lib.cli` is `postag`."""

import sys

from postag_lib.cli import main

if __name__ == "__main__":
    sys.exit(main())
