"""The race, the shape files and the report. Arguments: mopa-race and the fake BLAS."""

import base64
import ctypes.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

RACE, FAKE = sys.argv[1:3]
ROOT = Path(__file__).resolve().parents[2]
REPORT = ROOT / "bench/report"
SMALL = ":[0-9]{1,2}(x[0-9]{1,2})*(:|$)"


def run(*command, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def listed(*words):
    return run(RACE, "--list", *words).stdout.split()


class Scratch(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.json = self.folder / "run.json"

    def race(self, *words, **variables):
        done = run(RACE, "--time=0", f"--benchmark_out={self.json}", *words, **variables)
        return done, json.loads(self.json.read_text())["benchmarks"]


class Cases(unittest.TestCase):
    def test_defaults_and_alternatives(self):
        self.assertEqual(
            listed("64", "d:nt,TN:2x3x4:row:b1:pad5", "zherk:UC:7x9"),
            [
                "s:col:NN:64x64x64:b0",
                "d:row:NT:2x3x4:b1:pad5",
                "d:row:TN:2x3x4:b1:pad5",
                "zherk:col:UC:7x9:b0",
            ],
        )

    def test_a_name_reads_back_as_itself(self):
        names = listed(
            *"level1 level2 level3-sweep extensions lapack batch weights strides".split()
        )
        self.assertGreater(len(names), 80)
        self.assertEqual(listed(*names), names)

    def test_classes_cover_every_variant_within_their_sizes(self):
        for name, low, high in (("tiny", 1, 16), ("small", 17, 128), ("skinny", 1, 4096)):
            fields = list(zip(*(case.split(":") for case in listed(name))))
            self.assertEqual([len(set(fields[i])) for i in (0, 1, 2, 4)], [2, 2, 4, 2])
            sizes = [int(size) for shape in fields[3] for size in shape.split("x")]
            self.assertTrue(low <= min(sizes) and max(sizes) <= high)
        self.assertEqual(len({case.split(":")[3] for case in listed("workloads")}), 24)

    def test_names_increments_and_every_type(self):
        self.assertEqual(
            listed("all:nrm2,rscal:9:inc3", "ddot:5:inc-1", "dgbmv:T:7x6x0x2:scaled", "s:4@a:b,c"),
            "snrm2:9:inc3 dnrm2:9:inc3 scnrm2:9:inc3 csscal:9:inc3 dznrm2:9:inc3 zdscal:9:inc3 "
            "ddot:5:inc-1x-1 dgbmv:col:T:7x6x0x2:scaled:b0 s:col:NN:4x4x4:b0@a:b,c".split(),
        )

    def test_the_sweeps_leave_out_no_routine_option_or_kind_of_increment(self):
        for name, routines in (
            ("level1", 48),
            ("level2", 66),
            ("level3-sweep", 32),
            ("lapack", 56),
        ):
            cases = listed("--draws=4", name)
            self.assertEqual(len(cases), 4 * len(listed(name)))
            self.assertEqual(len({case.split(":")[0] for case in cases}), routines)
        fields = [case.split(":") for case in listed("--draws=50", "-f", "ztrmv", "level2")]
        self.assertEqual(len({(x[1], x[2]) for x in fields}), 2 * 2 * 3 * 2)
        self.assertLessEqual({"1", "2", "3"}, {x[3] for x in fields})
        self.assertLessEqual({"inc2", "inc-1", "inc50"}, {x[-1] for x in fields})

    def test_the_seed_alone_decides_a_sample(self):
        self.assertEqual(listed("tiny"), listed("small", "tiny")[-len(listed("tiny")) :])
        self.assertNotEqual(listed("tiny"), listed("--seed=2", "tiny"))

    def test_every_set_can_be_read(self):
        names = re.findall(r"^  (\S+)", run(RACE, "--help").stdout.split("Sets:")[1], re.MULTILINE)
        self.assertIn("quick", names)
        for name in names:
            self.assertTrue(listed(name), name)

    def test_bad_input_is_named(self):
        for word in (
            "s:0",
            "s:4x4",
            "s:99999999999",
            "s:NX:4",
            "s:N:4",
            "sherk:4",
            "s:4:b2",
            "s::4",
            "tinny",
            "s:4:inc2",
            "ddot:4:inc0",
            "dnrm2:4:inc-1",
            "dorgqr:3x4x2",
            "s:0~4",
        ):
            done = run(RACE, "--list", word)
            self.assertEqual((done.returncode, done.stdout), (2, ""), word)
            self.assertIn(word, done.stderr)
        for option in ("--threads=0", "--time=x", "--filter=(", "--versus=x", "--peer=/missing.so"):
            done = run(RACE, option, "s:4")
            self.assertEqual(done.returncode, 2, option)
            self.assertIn(option.split("=")[1], done.stderr)


class Race(Scratch):
    def test_the_slower_rival_is_not_the_best(self):
        done, (case,) = self.race(
            "--mopa", FAKE, "-v", "FAKE=slow", "-v", "FAKE=no", "s:5x6x7:b1:pad2"
        )
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertEqual(case["label"], "FAKE=no")
        self.assertEqual(case["ratio"], case["ratio:FAKE=no"])
        # A sleep cannot end early, so this bound holds on any machine.
        self.assertLess(case["gflops:FAKE=slow"], 2 * 5 * 6 * 7 / 2e-3 * 1e-9)

    def test_weights_give_the_ratio_of_the_whole_time(self):
        done, cases = self.race("--peer", FAKE, "s:5x6x7:weight3", "s:40:weight1")
        weighted = (3 * cases[0]["ratio"] + cases[1]["ratio"]) / 4
        self.assertIn(f"weighted by time {weighted:.3f}x", done.stdout)

    def test_the_bound_counts_the_bytes_that_a_call_needs(self):
        sizes = {
            "s:5x6x7:pad9": 4 * (5 * 7 + 7 * 6 + 5 * 6),
            "dsyrk:9x4": 8 * (9 * 4 + 45),
            "daxpy:100:inc50x2": 100 * 64 + 8 * 199,
        }
        done, cases = self.race("-v", "MOPA_BACKEND=generic", *sizes)
        for case, size in zip(cases, sizes.values()):
            self.assertEqual(case["time_unit"], "ns")
            of_bandwidth = size / case["real_time"] / case["bandwidth"]
            of_peak = case["peak"] and case["gflops"] / case["peak"]
            self.assertAlmostEqual(case["bound"] / max(of_peak, of_bandwidth), 1)
            self.assertEqual(case["data_bound"], of_bandwidth > of_peak)
        self.assertEqual(len(re.findall(r"x +\d+% of (peak|\d+ GB/s)", done.stdout)), 3)

    def test_only_a_loss_is_confirmed_and_only_on_request(self):
        for words, confirmed in (
            ("--confirm --loss=100", 1),
            ("--confirm --loss=0", 0),
            ("--loss=100", 0),
        ):
            _, (case,) = self.race(
                "--mopa", FAKE, "-v", "FAKE=no", *words.split(), "s:4", FAKE="slow"
            )
            self.assertEqual(case["confirmed"], confirmed)

    def test_extensions_run_on_our_side_alone(self):
        done, _ = self.race("--peer", FAKE, "s:5x6x7:packed", "s:5x6x7:batch3", MOPA_VERBOSE="1")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertEqual(
            set(re.findall(r"mopa: (\w+)", done.stderr)), {"sgemm_packed", "sgemm_batch"}
        )

    def test_every_routine_is_called_with_valid_arguments(self):
        for sweep in ("level1", "level2", "level3-sweep", "lapack"):
            words = ("--quick", "--filter", SMALL, sweep)
            done, cases = self.race("-v", "MOPA_BACKEND=generic", *words)
            self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
            self.assertEqual(len(cases), len(listed(*words)))
            self.assertRegex(done.stdout, r"(dotc|hpr2|her2k|unmqr) +[\d.]+x \([\d.]+x\)")

    def test_every_decomposition_is_called_with_valid_arguments(self):
        words = (
            "all:syev,syevd,syevr,heev,heevd,heevr:VU:19",
            "d,c:gesdd:A:9x21",
            "d,c:gesvd:NS:21x9",
            "d,c:gelsd,gels:21x9x2,9x21x2",
        )
        done, cases = self.race("-v", "MOPA_BACKEND=generic", "--quick", *words)
        self.assertEqual((done.returncode, done.stderr, len(cases)), (0, "", 24), done.stdout)

    def test_another_lapack_accepts_every_call(self):
        lapack = ctypes.util.find_library("lapack")
        done, cases = self.race("-q", "--mopa", lapack, "--peer", lapack, "-f", SMALL, "lapack")
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        self.assertNotIn("illegal", done.stdout)
        self.assertEqual(len({case["name"].split(":")[0] for case in cases}), 56)

    def test_a_call_never_sees_input_that_another_has_overwritten(self):
        done, _ = self.race("--mopa", FAKE, "--peer", FAKE, "sgetrf:2x2,9x5,70x70")
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_weights_race_the_plain_call(self):
        done, cases = self.race("-q", "weights", "-f", "^s.*:16x256x256", MOPA_VERBOSE="1")
        self.assertEqual({case["label"] for case in cases}, {"plain"})
        self.assertEqual(set(re.findall(r"mopa: (\w+)", done.stderr)), {"sgemm_packed", "sgemm"})

    def test_rounds_that_disagree_give_a_warning(self):
        done, (case,) = self.race("--mopa", FAKE, "-v", "FAKE=jitter", "--time=0.3", "s:4")
        self.assertRegex(done.stdout, "too busy.*uncertain")
        self.assertEqual(case["busy"], 1)

    @unittest.skipUnless(hasattr(os, "sched_setaffinity"), "only Linux can make two share a CPU")
    def test_a_program_on_the_same_cpu_gives_a_warning(self):
        cpus = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cpus)
        os.sched_setaffinity(0, {min(cpus)})
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
            done = run(RACE, "-q", "--peer", FAKE, "s:4")
            other.kill()
        self.assertRegex(done.stdout, "too busy.*other programs took")

    def test_the_design_set_names_real_settings(self):
        done, (case,) = self.race("design", "--filter=NN:12x")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        for knob in ("split_depth", "pack_in_loop", "b_in_place", "prefetch", "overlap"):
            self.assertIn(f"ratio:sme_{knob}=0", case)
        self.assertIn("ratio:sme_prefetch=256", case)

    def test_a_wrong_element_fails_the_case(self):
        for fake in ("FAKE=wrong", "FAKE=nan"):
            done, cases = self.race("--mopa", FAKE, "-v", fake, "s:9", "sswap:9:inc3x-2")
            self.assertEqual(done.returncode, 1)
            errors = [case.get("error_message") for case in cases]
            self.assertEqual(errors, [f"{fake} gives a different result"] * 2)

    def test_a_crash_or_a_huge_case_costs_one_case(self):
        done, cases = self.race("--mopa", FAKE, "-v", "FAKE=crash", "s:3,9999999,4")
        self.assertEqual(done.returncode, 1)
        self.assertEqual(cases[0]["error_message"], "FAKE=crash died of signal 6")
        self.assertIn("memory", cases[1]["error_message"])
        self.assertGreater(cases[2]["ratio"], 0)

    def test_a_spinning_worker_rests_during_a_rivals_turn(self):
        pulse = self.folder / "pulse"
        pulse.write_bytes(bytes(8))
        done, _ = self.race(
            "--mopa", FAKE, "-j2", "-v", "FAKE=spin", "s:4", FAKE="watch", FAKE_PULSE=str(pulse)
        )
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertNotEqual(pulse.read_bytes(), bytes(8))

    def test_a_handicap_is_cleared_unless_kept(self):
        done, _ = self.race("--peer", FAKE, "s:4", OPENBLAS_CORETYPE="Core2")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertIn("Ignoring OPENBLAS_CORETYPE=Core2", done.stdout)
        done, _ = self.race("--peer", FAKE, "--keep-environment", "s:4", OPENBLAS_CORETYPE="Core2")
        self.assertIn("different result", done.stdout)


class Shapes(Scratch):
    def read(self, data):
        path = self.folder / "shapes.csv"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return run(sys.executable, "-B", str(REPORT / "shapes.py"), RACE, str(path))

    def test_typed_lines(self):
        lines = [
            "1024x2x3",
            " 1024 \u00d7 2 \u00d7 3  # why",
            "1024, 2, 3",
            "1 024;2;3,0",
            '"1,024",2,3',
            "K=3 M=1024 N=2",
            "q_proj\t1024\t2\t3",
            "s:1024x2x3",
        ]
        for line in lines:
            done = self.read(f"# mine\n\n{line}\r\n8 9 10 double row-major NT b1")
            first = "s:col:NN:1024x2x3:b0" + "@q_proj" * line.startswith("q")
            self.assertEqual(done.stdout.split(), [first, "d:row:NT:8x9x10:b1"], done.stderr)

    def test_spreadsheets(self):
        sheet = "Our layers;;;;;\r\nName;K;M;N;dtype;Trans B\r\n\u00e9 #1;3;1;2;FP64;T\r\n;;;;;\r\n"
        for data in (
            sheet.encode("utf-8-sig"),
            sheet.encode("cp1252"),
            sheet.replace(";", "\t").encode("utf-16"),
            sheet.encode(),
            ("\ufeff" + sheet).encode("utf-16-be"),
            sheet.encode("cp1252").replace(b"layers", b"\x81"),
        ):
            self.assertEqual(self.read(data).stdout, "d:col:NT:1x2x3:b0@\u00e9 #1\n")

    def test_the_usual_headings_are_read_and_the_others_named(self):
        done = self.read(
            'Layer name,M,N,K,data type,"Transpose\nB",batch,lda,Time (ms)\n'
            '"Up, gate",1E+00,6.4E+01,1e3,double,yes,8,9,9\nout,1,2,3,float,FALSE,1,9,9\n'
        )
        expected = ["d:col:NT:1x64x1000:b0:batch8@Up, gate", "s:col:NN:1x2x3:b0@out"]
        self.assertEqual(done.stdout.splitlines(), expected, done.stderr)
        self.assertIn("ignoring the columns 'lda', 'Time (ms)'\n", done.stderr)
        self.assertIn("two columns give type", self.read("M,N,K,type,dtype\n1,2,3,s,d").stderr)

    def test_a_profile_loses_only_what_cannot_be_raced(self):
        lines = ["dgemm:row:NT:6x3x1:b0", "dlaswp:5", "dgesv:50x2", "dgesv:50x2", "izamax:9:inc3"]
        done = self.read("".join(f"{line}  #  12.5% calls=12 seconds=0.001\n" for line in lines))
        weighted = "dgesv:50x2:weight4000 d:row:NT:6x3x1:b0:weight2000 izamax:9:inc3:weight2000"
        self.assertEqual(done.stdout.split(), weighted.split())
        self.assertRegex(done.stderr, "^[^\n]*line 2: skipping 'dlaswp:5'[^\n]*$")

    def test_a_long_profile_is_drawn_from_by_time(self):
        seconds = {"dgetrf:900x900": 4, "dpotrf:L:5": 0.0001}
        seconds |= {f"dgemv:col:N:{n}x{n}:b0": 0.001 for n in range(1, 2001)}
        seconds |= {f"dger:col:{n}x{n}": 0.002 for n in range(1, 2001)}
        done = self.read("".join(f"{x} # calls=1 seconds={t:f}\n" for x, t in seconds.items()))
        weights = {}
        for routine, weight in re.findall(r"(?m)^(\w+):.*:weight(\d+)$", done.stdout):
            weights[routine] = weights.get(routine, 0) + int(weight)
        self.assertEqual(weights, {"dgetrf": 4000, "dgemv": 2000, "dger": 4000})
        self.assertEqual(done.stderr, "racing 31 shapes that stand for 4002\n")

    def test_each_unreadable_line_is_named(self):
        bad = "4 5\n4.096 2 2\n1 2 -3\n1 2 3 half\ns:NX:4\n4\u00b2 2 2\n4.10E+03 2 2\nbf16 1 2 3"
        done = self.read(f"1 2 3\n{bad}")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertEqual(re.findall(r"line (\d)", done.stderr), list("23456789"))
        self.assertIn("save the sheet as CSV", self.read(b"PK\x03\x04").stderr)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data + "|"


class Report(Scratch):
    def draw(self, name):
        done = run(
            sys.executable, "-B", str(REPORT / "draw.py"), str(self.json), str(self.folder / name)
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return (self.folder / name).read_text()

    def test_the_page_stands_alone_lists_losses_and_keeps_a_name_as_text(self):
        name = '_<script>$\\a{$&amp;".so'
        peer = shutil.copy(FAKE, self.folder / name)
        self.race("--peer", peer, "--filter", "^s.*:(4x4x4|8x8x8|4x4x512):", "curve", "grid")
        data = json.loads(self.json.read_text())
        for case, ratio in zip(data["benchmarks"], (0.96, 0.94, 2)):
            case.update(ratio=ratio, bound=0.88, bandwidth=61, data_bound=1)
        self.json.write_text(json.dumps(data))

        page = Page(self.draw("report.html"))
        self.assertIn(name, page.text)
        self.assertNotIn("script", page.tags)
        self.assertEqual(len(page.sources), 3)
        for source in page.sources:
            ElementTree.fromstring(
                base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))
            )
        losses = page.text.split("Mopa loses")[1].split("All results")[0]
        self.assertEqual(re.findall(r"\d+x\d+x\d+", losses), ["8x8x8"])
        self.assertIn("|88% of 61 GB/s", losses)

    def test_the_page_and_the_terminal_agree_on_losses_names_and_warnings(self):
        for loss, count in (("0", 0), ("100", 1)):
            words = ("--mopa", FAKE, "--peer", FAKE, f"--loss={loss}", "s:4@up/<gate> 1")
            done, _ = self.race(*words, "--time=0.3", FAKE="jitter")
            self.assertIn(f"{count} of 1 under {loss}.00x", done.stdout)
            page = Page(self.draw("report.html")).text
            self.assertIn(f"|{count} of 1|", page)
            self.assertIn("|s:col:NN:4x4x4:b0@up/<gate> 1|", page)
            self.assertEqual("too busy" in page, "too busy" in done.stdout)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
