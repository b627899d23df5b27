"""Lets `python -m senseshift` stand for the `senseshift` command."""

import sys

from senseshift.cli import main

sys.exit(main())
