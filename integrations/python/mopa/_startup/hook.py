"""`python -m mopa on` copies this to site-packages as _mopa_on.py; each new Python calls start().

Loading the switch takes milliseconds, so this waits among the import finders for a package that
computes. pip does not know of the copy, so it outlasts an upgrade, and must outlast uninstalling.
"""

import sys

PACKAGES = ("numpy", "scipy", "torch")
waiting = True


def switch_once() -> None:
    global waiting
    if not waiting:
        return
    waiting = False
    try:
        from mopa import on
    except ImportError:
        return
    on()


class Watcher:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if waiting and name in PACKAGES:
            switch_once()


def start() -> None:
    if not sys.modules.keys().isdisjoint(PACKAGES):
        switch_once()
    elif Watcher not in sys.meta_path:
        sys.meta_path.insert(0, Watcher)
