"""The clasp inside PyPI's clingo, as a command. `python -m clingo` would drop its exit code."""

import signal
import sys

from clingo.application import Application, clingo_main


class Clasp(Application):
    program_name = "clasp"

    def main(self, control, files):
        raise AssertionError("not called in clasp mode")


signal.signal(signal.SIGPIPE, signal.SIG_DFL)
sys.exit(clingo_main(Clasp(), ["--mode=clasp", *sys.argv[1:]]))
