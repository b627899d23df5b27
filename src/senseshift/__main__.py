import sys

from senseshift.cli import main

sys.exit(main())
