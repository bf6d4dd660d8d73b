"""`python -m mopa on`, `off` and `status`: files in site-packages that switch each new Python."""

import site
import sys
import sysconfig
from pathlib import Path

from ._info import info

FOLDER = Path(__file__).absolute().parents[1]
# From 3.15 Python takes the .start file in place of the .pth one, whose import line 3.18 ignores
# (PEP 829). Each file needs only those before it.
FILES = {
    FOLDER / "_mopa_on.py": (Path(__file__).parent / "_startup/hook.py").read_text(),
    FOLDER / "mopa-on.start": "_mopa_on:start\n",
    FOLDER / "mopa-on.pth": "import _mopa_on; _mopa_on.start()\n",
}


def require_own_copy() -> None:
    """Python would not read the files in another folder, or other environments would too."""
    own = [sysconfig.get_path("platlib"), sysconfig.get_path("purelib")]
    if site.ENABLE_USER_SITE:
        own.append(site.getusersitepackages())
    if FOLDER.resolve() not in (Path(folder).resolve() for folder in own):
        raise ValueError(f"this Mopa is in {FOLDER}; install it in {sys.prefix} first")


def remove_files() -> None:
    for file in (*reversed(FILES), *FOLDER.glob("__pycache__/_mopa_on.*")):
        file.unlink(missing_ok=True)


def switch_on() -> int:
    require_own_copy()
    info()  # Nothing is written unless the libraries load.
    missing = {
        file: text for file, text in FILES.items() if not file.exists() or file.read_text() != text
    }
    try:
        for file, text in missing.items():
            file.write_text(text)
    except OSError:
        remove_files()
        raise
    return status()


def switch_off() -> int:
    if any(file.exists() for file in FILES):
        require_own_copy()
    remove_files()
    print(f"{sys.prefix} runs on its own BLAS.")
    return 0


def status() -> int:
    state = info()
    library = f"Mopa {state.version}, backend {state.backend}"
    if all(file.exists() for file in FILES):
        print(f"{sys.prefix} runs on {library}. `python -m mopa off` switches it back.")
        return 0
    print(f"{sys.prefix} is not switched. `python -m mopa on` switches it to {library}.")
    return 1


COMMANDS = {"on": switch_on, "off": switch_off, "status": status}
