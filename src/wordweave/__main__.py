import sys

from wordweave.cli import main

sys.exit(main())
