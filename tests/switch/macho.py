"""Runs the switch's Mach-O half on Linux: usage: macho.py SWITCH linked | macho.py SWITCH WHEEL...

This maps each image and fills its slots as dyld would, from LIEF's reading of its bind opcodes
or chained fix-ups, which the switch does not use. A fake BLAS of each ABI serves them.
"""

import ctypes
import mmap
import re
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import lief

READ_ONLY = 0x10  # of a segment, once it is bound
HERE = Path(__file__).parent
WORK = tempfile.TemporaryDirectory()
work = Path(WORK.name)
libc = ctypes.CDLL(None)
switch = ctypes.CDLL(sys.argv[1])
switch.mopa_switch_report.restype = ctypes.c_char_p
switch.dyld_add.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p

# prefix, CBLAS's suffix, Fortran's suffix, bits, f2c
ABIS = [
    ("scipy_", "64_", "_64_", 64, 0),
    ("scipy_", "", "_", 32, 0),
    ("", "$NEWLAPACK$ILP64", "$NEWLAPACK$ILP64", 64, 0),
    ("", "$NEWLAPACK", "$NEWLAPACK", 32, 0),
    ("", "", "_", 32, 1),
]
REASONS = {
    "Mopa lacks this routine",
    "errors stay with the program's own handler",
    "it does no arithmetic",
    "it is imported only into the module's data",
}


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def abi_of(symbol):
    for abi in ABIS:
        prefix, cblas, fortran, *_ = map(re.escape, map(str, abi))
        if re.fullmatch(f"{prefix}(cblas_[a-z0-9_]+{cblas}|[a-z0-9_]+{fortran})", symbol):
            return abi
    return None


def fake_blas(abi, symbols):
    """The fake, with a routine that does nothing for each symbol that it lacks."""
    prefix, cblas, fortran, bits, f2c = abi
    stem = work / f"fake{len(list(work.glob('fake*')))}"
    flags = [f'-DPREFIX="{prefix}"', f'-DCBLAS_SUFFIX="{cblas}"', f'-DFORTRAN_SUFFIX="{fortran}"']
    flags += [f"-DINTEGER=int{bits}_t", f"-DF2C={f2c}", "-shared", "-fPIC", "-o", f"{stem}.so"]
    weak = 'void f{0}(void) __asm__("{1}"); __attribute__((weak)) void f{0}(void) {{}}\n'
    Path(f"{stem}.c").write_text("".join(weak.format(*x) for x in enumerate(symbols)))
    run("cc", *flags, HERE / "fake_blas.c", f"{stem}.c")
    return ctypes.CDLL(f"{stem}.so")


class Image:
    def __init__(self, path):
        self.path = path
        binary = lief.MachO.parse(path).at(0)
        self.chained = binary.has_dyld_chained_fixups
        self.lazy = binary.has_section("__la_symbol_ptr")
        self.segments = [
            (x.virtual_address, x.virtual_size, x.file_offset, x.file_size, x.flags & READ_ONLY)
            for x in binary.segments
        ]
        bindings = [x for x in binary.bindings if x.has_library and x.has_symbol]
        self.blas = {
            x.address: x.symbol.name[1:]
            for x in bindings
            if re.search("Accelerate|blas", x.library.name) and abi_of(x.symbol.name[1:])
        }

    def slot(self, address):
        return ctypes.c_void_p.from_address(self.base + address)

    def load(self, fakes):
        data = self.path.read_bytes()
        self.memory = mmap.mmap(-1, max(at + size for at, size, *_ in self.segments))
        self.base = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))
        for at, _, offset, stored, _ in self.segments:
            self.memory[at : at + stored] = data[offset : offset + stored]
        for address, symbol in self.blas.items():
            routine = fakes[abi_of(symbol)][symbol]
            self.slot(address).value = ctypes.cast(routine, ctypes.c_void_p).value
        for at, size, _, _, read_only in self.segments:
            if read_only:
                start = ctypes.c_void_p(self.base + at)
                assert libc.mprotect(start, ctypes.c_size_t(size), mmap.PROT_READ) == 0
        self.before = bytes(self.memory)
        switch.dyld_add(self.base, len(self.memory), bytes(self.path))

    def is_writable(self, address):
        with open("/dev/zero", "rb", buffering=0) as zeros:
            kept = self.memory[address]
            done = libc.read(zeros.fileno(), ctypes.c_void_p(self.base + address), 1) == 1
        if done:
            self.memory[address] = kept
        return done

    def check(self, fates):
        """Returns what became of each symbol. Only the switched ones' slots may have changed."""
        after = bytearray(self.memory)
        rebound = set()
        for address, symbol in self.blas.items():
            if after[address : address + 8] != self.before[address : address + 8]:
                rebound.add(symbol)
                after[address : address + 8] = self.before[address : address + 8]
        assert after == self.before, f"{self.path} changed outside its BLAS slots"
        for at, _, _, _, read_only in self.segments:
            assert not (read_only and self.is_writable(at)), f"{self.path} was left writable"
        mine = {symbol: fates.get((str(self.path), symbol)) for symbol in self.blas.values()}
        for symbol, fate in mine.items():
            expected = {"switched"} if symbol in rebound else REASONS
            assert fate in expected, f"{self.path}: {symbol}: {fate}"
        return mine


def switch_images(images):
    """Half are loaded before the switch is turned on, and half after."""
    symbols = {symbol for image in images for symbol in image.blas.values()}
    fakes = {abi: fake_blas(abi, [s for s in symbols if abi_of(s) == abi]) for abi in ABIS}
    for i, image in enumerate(images):
        if i == len(images) // 2:
            assert switch.mopa_switch_on() == 0
        image.load(fakes)
    lines = [line.split("\t") for line in switch.mopa_switch_report().decode().splitlines()]
    fates = {(module, symbol): fate for module, symbol, _, fate in lines}
    return [image.check(fates) for image in images]


def undo(images):
    switch.mopa_switch_off()
    for image in reversed(images):
        assert bytes(image.memory) == image.before, f"{image.path} was not restored"
        switch.dyld_remove_last()
    assert switch.mopa_switch_report() == b""


def link(name, *options):
    called = "cblas_dgemm$NEWLAPACK$ILP64 ddot$NEWLAPACK sdot_ dsteqr$NEWLAPACK xerbla_".split()
    names = [*called, "dgetrf$NEWLAPACK"]
    declarations = "".join(f'void f{i}(void) __asm__("_{x}");' for i, x in enumerate(names))
    calls = "".join(f"f{i}();" for i in range(len(called)))
    (work / "module.c").write_text(f"{declarations} void run(void) {{ {calls} }} void *data = f5;")
    exports = ", ".join(f"'_{x}'" for x in names) + ", dyld_stub_binder"
    (work / "Accelerate.tbd").write_text(
        "--- !tapi-tbd\ntbd-version: 4\ntargets: [ arm64-macos ]\ninstall-name: /Accelerate\n"
        f"exports:\n  - targets: [ arm64-macos ]\n    symbols: [ {exports} ]\n...\n"
    )
    run(
        "clang-19", "--target=arm64-apple-macos14", "-c", work / "module.c", "-o", work / "module.o"
    )
    platform = "-arch arm64 -platform_version macos 14.0 14.0 -bundle".split()
    inputs = work / "module.o", work / "Accelerate.tbd"
    run("ld64.lld-19", *platform, *options, *inputs, "-o", work / name)
    return Image(work / name)


def call(image, symbol, result, x):
    (address,) = (at for at, name in image.blas.items() if name == symbol)
    two, one = ctypes.byref(ctypes.c_int(2)), ctypes.byref(ctypes.c_int(1))
    return ctypes.CFUNCTYPE(result)(image.slot(address).value)(two, x, one, x, one)


def dots(image):
    double, single = ctypes.c_double, ctypes.c_float
    return (
        call(image, "ddot$NEWLAPACK", double, (double * 2)(1, 2)),
        call(image, "sdot_", double, (single * 2)(1, 2)),
    )


def test_linked():
    images = [link(f"{x}{i}", f"-{x}") for i in (0, 1) for x in ("fixup_chains", "no_fixup_chains")]
    assert images[0].chained and images[1].lazy and not images[1].chained
    assert any(read_only for *_, read_only in images[0].segments)
    for fates in switch_images(images):
        assert fates == {
            "cblas_dgemm$NEWLAPACK$ILP64": "switched",
            "ddot$NEWLAPACK": "switched",
            "sdot_": "switched",
            "dsteqr$NEWLAPACK": "Mopa lacks this routine",
            "xerbla_": "errors stay with the program's own handler",
            "dgetrf$NEWLAPACK": "it is imported only into the module's data",
        }, fates
    assert all(dots(image) == (5, 5) for image in images)
    undo(images)
    assert all(dots(image) == (-7, -7) for image in images)


def test_wheels(wheels):
    images = []
    for wheel in map(Path, wheels):
        with zipfile.ZipFile(wheel) as archive:
            names = [x for x in archive.namelist() if x.endswith((".so", ".dylib"))]
            paths = [Path(archive.extract(x, work / wheel.name)) for x in names]
        linked = [x for x in paths if re.search(b"Accelerate|libscipy_openblas", x.read_bytes())]
        images += [image for image in map(Image, linked) if image.blas]
    totals = {Path(wheel).name: Counter() for wheel in wheels}
    for image, fates in zip(images, switch_images(images)):
        totals[image.path.relative_to(work).parts[0]].update(fates.values())
    undo(images)
    for wheel, fates in totals.items():
        print(wheel, dict(fates))
        assert fates["switched"] >= 20, wheel


if sys.argv[2:] == ["linked"]:
    test_linked()
else:
    test_wheels(sys.argv[2:])
