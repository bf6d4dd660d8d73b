"""A program must behave under mopa-run as it does alone, so each test runs it both ways."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

# Says each signal that it gets, and ends at a line or the end of its input.
LISTENER = """
import os, signal, sys
for name in "INT HUP USR1 TERM WINCH".split():
    signal.signal(signal.Signals["SIG" + name], lambda *_, n=name: os.write(1, n.encode() + b"\\n"))
print("ready", flush=True)
sys.stdin.readline()
sys.exit(7)
"""
SLEEPER = ["sh", "-c", "echo ready; exec sleep 90"]


def start(command):
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, preexec_fn=new_job)
    assert process.stdout.readline() == b"ready\n"
    return process


def new_job():
    os.setpgid(0, 0)
    for number in signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP:
        signal.signal(number, signal.SIG_DFL)


def read_until(terminal, text):
    """All that comes, up to the text or the end."""
    seen = b""
    while text not in seen and select.select([terminal], [], [], 60)[0]:
        try:
            seen += os.read(terminal, 1024)
        except OSError:
            break
    return seen


class Alone(unittest.TestCase):
    launcher = []

    def output(self, *command, **options):
        done = subprocess.run([*self.launcher, *command], stdout=subprocess.PIPE, **options)
        self.assertEqual(done.returncode, 0)
        return done.stdout.decode()

    def test_a_path_with_an_equals_sign(self):
        program = Path("lr=0.1/train")
        program.parent.mkdir(exist_ok=True)
        program.write_text("#!/bin/sh\necho trained\n")
        program.chmod(0o755)
        self.assertEqual(self.output("./lr=0.1/train"), "trained\n")

    def test_odd_variables_arrive(self):
        odd = {**os.environ, "my.var": "1", "BASH_FUNC_greet%%": "() { echo hello\n}"}
        self.assertEqual(self.output("printenv", "my.var", env=odd), "1\n")
        self.assertEqual(self.output("bash", "-c", "greet", env=odd), "hello\n")

    def test_ignored_and_blocked_signals_stay_so(self):
        def inherit():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_SETMASK, [signal.SIGUSR2])

        command = "grep", "^Sig[BI]", "/proc/self/status"
        alone = subprocess.check_output(command, preexec_fn=inherit, text=True)
        self.assertEqual(self.output(*command, preexec_fn=inherit), alone)

    def test_each_signal_reaches_its_handler_once(self):
        with start([*self.launcher, sys.executable, "-c", LISTENER]) as process:
            for send in os.kill, os.killpg:
                for name in "INT", "HUP", "USR1", "TERM":
                    send(process.pid, signal.Signals["SIG" + name])
                    self.assertEqual(process.stdout.readline().decode(), name + "\n")
                    # A second copy would come before this one.
                    os.kill(process.pid, signal.SIGWINCH)
                    self.assertEqual(process.stdout.readline(), b"WINCH\n")
            self.assertEqual(process.communicate()[0], b"")
        self.assertEqual(process.returncode, 7)

    def test_a_fatal_signal_is_the_status(self):
        for name in "INT", "HUP", "USR1", "TERM", "KILL":
            with start([*self.launcher, *SLEEPER]) as process:
                process.send_signal(signal.Signals["SIG" + name])
                self.assertEqual(process.communicate(timeout=60)[0], b"")
            self.assertEqual(process.returncode, -signal.Signals["SIG" + name])

    def test_it_stops_and_continues(self):
        with start([*self.launcher, sys.executable, "-c", LISTENER]) as process:
            for send in os.kill, os.killpg:
                send(process.pid, signal.SIGTSTP)
                status = os.waitpid(process.pid, os.WUNTRACED)[1]
                self.assertEqual(os.WSTOPSIG(status), signal.SIGTSTP)
                send(process.pid, signal.SIGCONT)
                os.kill(process.pid, signal.SIGWINCH)
                self.assertEqual(process.stdout.readline(), b"WINCH\n")
        self.assertEqual(process.returncode, 7)

    def test_a_closed_pipe_is_seen_at_once(self):
        with start([*self.launcher, "sh", "-c", "echo ready; exec >&-; read x; exit 3"]) as process:
            self.assertTrue(select.select([process.stdout], [], [], 60)[0])
            self.assertEqual(process.stdout.read(), b"")
        self.assertEqual(process.returncode, 3)

    def test_control_c_ends_a_shell_loop(self):
        shell, terminal = pty.fork()
        if shell == 0:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            loop = 'for i in 1 2; do "$@"; echo went on; exit; done'
            os.execvp("bash", ["bash", "-c", loop, "bash", *self.launcher, *SLEEPER])
        self.assertIn(b"ready", read_until(terminal, b"ready"))
        time.sleep(0.2)  # bash must be waiting by now, or it goes on in any case
        os.write(terminal, b"\x03")
        self.assertNotIn(b"went on", read_until(terminal, b"went on"))
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(shell, 0)[1]), -signal.SIGINT)


class UnderMopaRun(Alone):
    launcher = ["mopa-run"]


unittest.main()
