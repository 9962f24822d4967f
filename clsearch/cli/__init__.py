"""The command line. Modules here import what is heavy only inside a command, so that help is instant."""

import os
import sys

from clsearch.errors import ClsearchError


def main() -> None:
    """The one place where a failure becomes a message and an exit status."""
    # NumPy's idle threads would otherwise spin between small products, on cores that the encoder needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    try:
        from clsearch.cli.app import app

        app(prog_name="clsearch")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (ClsearchError, OSError) as error:
        from clsearch.cli.output import warn

        named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
        warn(f"error: {named or error}")
        sys.exit(1)
