"""The race of Python jobs. Argument: this Python's twin, switched to Mopa."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

MOPA = sys.argv[1]
RACE = Path(__file__).resolve().parents[2] / "bench/jobs/race.py"


def race(*words, **variables):
    command = [sys.executable, "-B", RACE, "--quick", *words]
    environment = {**os.environ, **variables}
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


class Jobs(unittest.TestCase):
    def test_every_job_runs_on_both_libraries_and_losses_are_listed(self):
        jobs = r"start|program|:4$|inv.*\*3$"
        done = race(MOPA, sys.executable, "-f", jobs, "--loss=1000")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"Mopa: [1-9]\d+ imports switched")
        self.assertRegex(done.stdout, r"start.numpy .* ms")
        losses = re.findall(r"^  (\S+)", done.stdout.split("Losses:")[1], re.MULTILINE)
        self.assertEqual(len(set(losses)), 25)
        self.assertIn("9 of 9 under 1000.00x", done.stdout)

    def test_a_python_on_the_wrong_library_is_refused(self):
        for python, why in ((sys.executable, "not on Mopa"), (MOPA, "has loaded Mopa")):
            done = race(python, python)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(why, done.stderr)

    def test_a_wrong_result_stops_the_race(self):
        wrong = "import mopa, numpy.linalg as x\ninv = x.inv\nx.inv = lambda a: inv(a) * 1.00001\n"
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "sitecustomize.py").write_text(wrong)
            done = race(MOPA, sys.executable, "-f", "numpy.inv", "-j2", PYTHONPATH=folder)
        self.assertEqual(done.returncode, 1)
        self.assertIn("numpy.inv:float64:4 gives different results", done.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
