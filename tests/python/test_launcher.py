"""python -m mopa PROGRAM."""

import signal

import pytest

SELF = """
import sys
print(sys.argv, sys.path, __name__, __spec__ and __spec__.name, sys.flags, sys.warnoptions)
print(sys.stdout.write_through, getattr(sys, "mark", None), sys.stdin.read())
raise KeyError("lost")
"""


@pytest.mark.parametrize("program", [["x.py"], ["-m", "x"], ["-c", "import x"], ["-"]])
def test_each_form_runs_on_mopa(python, tmp_path, program):
    (tmp_path / "x.py").write_text("import product; product.of(20)")
    assert python("-m", "mopa", *program, stdin="import x").orders == [20]


@pytest.mark.parametrize("program", [["x.py"], ["-m", "x"], ["-c", SELF], ["absent.py"]])
@pytest.mark.parametrize(
    ("options", "launcher"),
    [
        ([], ["-m", "mopa"]),
        (["-W", "error", "-u"], ["-W", "error", "-um", "mopa"]),
        (["-O"], ["-Ommopa"]),
    ],
)
def test_the_program_sees_what_it_would_alone(python, tmp_path, program, options, launcher):
    (tmp_path / "x.py").write_text(SELF)
    words = [*program, "on", "-m", "mopa", "", "a b"]
    settings = {"status": 2 if program == ["absent.py"] else 1, "stdin": "typed"}
    alone, ours = python(*options, *words, **settings), python(*launcher, *words, **settings)
    assert (ours.stdout, ours.stderr) == (alone.stdout, alone.stderr)


@pytest.mark.parametrize("hook", ["import sys; sys.mark = 'hooked'", "import absent"])
def test_the_users_own_sitecustomize_still_runs(python, tmp_path, hook):
    (tmp_path / "hooks").mkdir()
    (tmp_path / "hooks/sitecustomize.py").write_text(hook)
    settings = {"status": 1, "stdin": "", "PYTHONPATH": str(tmp_path / "hooks")}
    alone, ours = python("-c", SELF, **settings), python("-m", "mopa", "-c", SELF, **settings)
    # The launcher is a Python too, and has run the hook before the program does.
    assert ours.stdout == alone.stdout and ours.stderr.endswith(alone.stderr)
    assert "hooked" in ours.stdout or "'absent'" in alone.stderr


def test_the_status_and_a_fatal_signal_are_the_programs(python):
    python("-m", "mopa", "-c", "raise SystemExit(7)", status=7)
    python("-m", "mopa", "-c", "import signal; signal.raise_signal(15)", status=-signal.SIGTERM)


def test_child_processes_run_on_mopa(python, tmp_path):
    (tmp_path / "x.py").write_text("""
import multiprocessing, os, shlex, subprocess, sys, product
if __name__ == "__main__":
    for n, method in enumerate(("fork", "spawn", "forkserver"), 20):
        with multiprocessing.get_context(method).Pool(1) as pool:
            pool.map(product.of, [n])
    subprocess.run([sys.executable, "-c", "import product; product.of(23)"], check=True)
    os.system(shlex.join([sys.executable, "-m", "mopa", "-c", "import product; product.of(24)"]))
""")
    assert python("-m", "mopa", "x.py").orders == [20, 21, 22, 23, 24]


def test_what_cannot_be_switched_is_refused(python):
    for words in [], ["on", "now"], ["--on"], ["-I", "x.py"]:
        assert python("-m", "mopa", *words, status=2).stderr.startswith("usage:")
    assert python("-m", "mopa", "--help").stdout.startswith("usage:")
    done = python("-I", "-m", "mopa", "-c", "print(1)", status=2)
    assert (done.stdout, "unswitched" in done.stderr) == ("", True)
