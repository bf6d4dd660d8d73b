"""usage: python -m mopa SCRIPT | -m MODULE | -c CODE [ARGUMENT...]
       python -m mopa on | off | status

The first form runs a program on Mopa, with the Python processes that it starts. Options for
Python itself go before `-m mopa`.

`on` switches every program of this environment, and `off` undoes that. `status` exits with 0 if
the environment is switched, and with 1 if not.
"""

import os
import sys

from . import on


def launch(arguments: list[str]) -> None:
    """Becomes a new Python, so that the program's argv, tracebacks and signals are its own."""
    if sys.flags.ignore_environment or sys.flags.no_site:
        raise ValueError("-E, -I and -S would leave the program unswitched; call mopa.on() in it")
    startup = os.path.join(os.path.dirname(os.path.abspath(__file__)), "_startup")
    if os.pathsep in startup:
        raise ValueError(f"PYTHONPATH cannot hold {startup}; use `python -m mopa on`")
    on()  # This sets its variables, and reports a failure as a sitecustomize could not.

    # These end with -m mopa, which may be spelled -mmopa or -um mopa.
    options = sys.orig_argv[1 : -len(arguments)]
    last = options.pop()
    last = (last if last.startswith("-") else options.pop()).partition("m")[0]
    if last != "-":
        options.append(last)

    path = os.environ.get("PYTHONPATH", "")
    if path.split(os.pathsep)[0] != startup:
        os.environ["PYTHONPATH"] = startup + os.pathsep + path if path else startup
    os.execv(sys.executable, [sys.executable, *options, *arguments])


def main(arguments: list[str]) -> int:
    first = arguments[0] if arguments else ""
    if first in ("-h", "--help"):
        print(__doc__, end="")
        return 0
    if first in ("on", "off", "status"):
        if len(arguments) == 1:
            from . import _environment

            return _environment.COMMANDS[first]()
    elif first == "-" or first[:2] in ("-m", "-c") or first[:1] not in ("", "-"):
        launch(arguments)
    print(__doc__, end="", file=sys.stderr)
    return 2


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (OSError, ValueError) as error:
        print(f"mopa: {error}", file=sys.stderr)
        sys.exit(2)
