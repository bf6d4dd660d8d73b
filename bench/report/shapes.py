"""Reads a file of shapes, as typed, saved from a spreadsheet or profiled, and prints its cases."""

from __future__ import annotations

import argparse
import csv
import re
import subprocess
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from bs4 import UnicodeDammit
from profiles import weigh

SIZES = ("m", "n", "k")
TRANSPOSE = "(is)?(trans(pos(e[ds]?|ition))?|op)"
# A heading matches without its case, spaces, punctuation and anything in brackets.
COLUMNS = {
    **{size: f"(gemm|dim|size)?{size}(dim|dimension|size)?" for size in SIZES},
    "type": "(d|data|element|elem|scalar|value|compute)?type|precision|routine|function",
    "layout": "(memory|storage|data|matrix)?(layout|order)|major",
    "trans": "trans(pos(e[ds]?|ition))?(ab)?",
    **{f"trans{x}": f"{TRANSPOSE}{x}|{x}{TRANSPOSE}|t{x}" for x in "ab"},
    "beta": "beta|β",
    "batch": "(num)?batch(es|size|count)?",
    "name": "(layer|op|operator|module|shape)?name|layer|label|module",
}
TYPES = {
    word: letter
    for letter, words in {
        "s": "s sgemm float single float32 fp32 f32 real32",
        "d": "d dgemm double float64 fp64 f64 real64",
        "c": "cgemm complex64 cfloat",
        "z": "z zgemm complex128 cdouble",
    }.items()
    for word in words.split()
}
TRANSPOSES = {
    word: letter
    for letter, words in {
        "n": "n no false 0 none - notrans notranspose cblasnotrans",
        "t": "t y yes true 1 trans transpose transposed cblastrans",
        "c": "c conjtrans cblasconjtrans",
    }.items()
    for word in words.split()
}
NARROW_TYPE = re.compile(r"half|(b?f|fp|b?float|u?int|i)(4|8|16)")
OPTION = re.compile(r"(row|col)(?:umn)?(?:[-_ ]?major)?|([ntc]{2}|b[01]|packed|(?:pad|batch)\d+)")
# Not a name's "#1", nor a spreadsheet's #DIV/0! or #N/A.
COMMENT = re.compile(r"\s#(\s.*|$)|^\s*#(?![\w/]+[!?]|n/a).*", re.IGNORECASE)
NO_SHAPE = re.compile(r'sep=.|[\s,;|":-]*|```.*|"?(total|sum|average)"?[,;\t].*', re.IGNORECASE)
QUOTED = re.compile(r'(?<![^,;\t\n])"(?:[^"]|"")*"(?![^,;\t\n])')
TIMED = re.compile(r"\s*(\w+(?::\w+)+)\s+#.*\bcalls=\d+ seconds=(\d+\.?\d*)\s*")
COLOUR = re.compile(r"\x1b\[[\d;]*m")
NAME_BYTES = 80
# Of a file that has no byte-order mark, in the order of their trial.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def fold(letter: str) -> str:
    """No-break spaces and full-width digits become plain ones, but 4² must not become 42."""
    if unicodedata.category(letter) in ("Cf", "Cc") and not letter.isspace():
        return ""
    plain = unicodedata.decomposition(letter).startswith(("<wide>", "<noBreak>", "<compat> 0020"))
    return unicodedata.normalize("NFKC", letter) if plain else letter


def decode(data: bytes) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("this is a workbook; save the sheet as CSV")
    text = UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup or ""
    return unicodedata.normalize("NFC", "".join(map(fold, COLOUR.sub("", text))))


def records(text: str) -> Iterator[tuple[int, str]]:
    """The lines with their numbers. A quoted cell may run over several."""
    text = QUOTED.sub(lambda cell: cell[0].replace("\n", "\0"), "\n".join(text.splitlines()))
    number = 1
    for line in text.split("\n"):
        yield number, line.replace("\0", " ")
        number += 1 + line.count("\0")


def split(line: str, delimiter: str) -> list[str]:
    if delimiter != " ":
        return [
            cell.strip()
            for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        ]
    return re.sub(r"(?<=\d)\s*[xX×*]\s*(?=\d)", " ", line).split()


def delimiter_of(line: str) -> str:
    unquoted = re.sub(r'"[^"]*"', "", line)
    return next((mark for mark in "\t;|," if mark in unquoted), " ")


def whole(cell: str) -> int:
    """4096, 4096.0, 4,096, 4 096 or 4.096E+03. 4.096 could mean two things, and is refused."""
    if re.fullmatch(r"[1-9]\d{0,2}([, '_’]\d{3})+(\.0+)?", cell):
        cell = re.sub(r"[^\d.]", "", cell)
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
        raise ValueError(f"'{cell}' is ambiguous; write it without the point")
    match = re.fullmatch(r"\+?\d+(?:[.,](\d*))?(?:[eE](\+?)(\d\d?))?", cell)
    if not match or (value := Decimal(cell.replace(",", "."))) != int(value):
        raise ValueError(f"'{cell}' is not a whole number" if cell else "a size is missing")
    # People type 1e3; spreadsheets round 4096 to 4.10E+03.
    if match[2] and len(match[1] or "") < int(match[3]):
        raise ValueError(f"'{cell}' may have lost digits; save the column as plain numbers")
    return int(value)


def case_of(sizes: list[str], words: list[str], name: str) -> str:
    fields = ["s", "x".join(str(whole(size)) for size in sizes)]
    for word in map(str.lower, filter(None, words)):
        if word in TYPES or word == "c":
            fields[0] = TYPES.get(word, word)
        elif match := OPTION.fullmatch(word):
            fields.append(match[1] or match[2])
        elif NARROW_TYPE.fullmatch(word):
            raise ValueError(f"'{word}' is not raced; the types are float, double and complex")
        else:
            raise ValueError(f"'{word}' is no type, layout, pair of transposes or beta (0 or 1)")
    name = " ".join(name.split()).encode()[:NAME_BYTES].decode(errors="ignore")
    return ":".join(fields) + (f"@{name}" if name else "")


def transpose(cell: str) -> str:
    word = re.sub(r"[\s_]|\.0+$", "", cell.lower()) or "n"
    if word not in TRANSPOSES:
        raise ValueError(f"'{cell}' is no transpose; write N or T")
    return TRANSPOSES[word]


def read_row(row: dict[str, str]) -> str:
    """A line under a header, which says what each cell is."""
    words = [row.get(column, "") for column in ("type", "layout", "trans")]
    if row.get("transa") or row.get("transb"):
        words.append(transpose(row.get("transa", "")) + transpose(row.get("transb", "")))
    if row.get("beta"):
        words.append(f"b{whole(row['beta'])}")
    if row.get("batch") and (count := whole(row["batch"])) != 1:
        if not count:
            raise ValueError("the batch is 0")
        words.append(f"batch{count}")
    return case_of([row.get(size, "") for size in SIZES], words, row.get("name", ""))


def is_option(word: str) -> bool:
    word = word.lower()
    return word in TYPES or bool(OPTION.fullmatch(word) or NARROW_TYPE.fullmatch(word))


def read_free(line: str) -> str:
    """Three sizes, or one for a cube, with any options and perhaps a name in front."""
    assignment = r"\b([mnkMNK])\s*=\s*([^\s,;]+)"
    named = {size.lower(): value for size, value in re.findall(assignment, line)}
    line = re.sub(assignment, "", line)
    words = []
    for cell in filter(None, split(line, delimiter_of(line))):
        grouped = re.fullmatch(r"\d{1,3} \d{3}", cell) and delimiter_of(line) != ","
        words += [cell] if grouped else split(cell, " ")
    numbers = [word for word in words if re.match(r"[-+.]?\d", word)]
    sizes = [named.get(size, "") for size in SIZES] + numbers if named else numbers
    if len(sizes) != len(SIZES) and not (len(sizes) == 1 and words[0] == sizes[0]):
        raise ValueError("expected M, N and K, or a header line that names those columns")
    start = words.index(numbers[0]) if numbers else len(words)
    options = [word for word in words[:start] if is_option(word)]
    options += [word for word in words[start:] if word not in numbers]
    return case_of(sizes, options, " ".join(word for word in words[:start] if not is_option(word)))


def column_of(heading: str) -> str:
    word = re.sub(r"\(.*\)|\[.*\]|[\W_]", "", heading.lower())
    return next((column for column, names in COLUMNS.items() if re.fullmatch(names, word)), "")


@dataclass
class Sheet:
    """What has been read so far. Notes name what was left out, and errors stop the race."""

    race: str
    cases: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    delimiter: str = " "
    profile: bool = False
    seconds: dict[str, float] = field(default_factory=dict)  # of a profile's cases
    places: dict[str, str] = field(default_factory=dict)

    def read_header(self, line: str, place: str) -> bool:
        headings = split(line, delimiter_of(line))
        columns = [column_of(heading) for heading in headings]
        if not set(SIZES) <= set(columns):
            return False
        if not self.header and not self.cases:
            self.errors.clear()  # What stands above the first header, and is no shape, is a title.
        self.header, self.delimiter = columns, delimiter_of(line)
        if twice := [x for x in COLUMNS if x != "name" and columns.count(x) > 1]:
            raise ValueError(f"two columns give {twice[0]}; rename one")
        if ignored := [repr(x) for i, x in enumerate(headings) if x and not columns[i]]:
            self.notes.append(f"{place}: ignoring the columns {', '.join(ignored)}")
        return True

    def read_shape(self, line: str) -> str:
        if re.fullmatch(r"\w+(:[\w,~-]+)+(@.*)?", line.strip()):
            return line.strip()
        if not self.header:
            return read_free(line)
        cells = split(line, self.delimiter)
        if any(cells[len(self.header) :]):
            raise ValueError("it has more cells than the header")
        row: dict[str, str] = {}
        for column, cell in zip(self.header, cells):
            row[column] = f"{row.get(column, '')} {cell}".strip()
        return read_row(row)

    def spell_out(self, case: str) -> list[str]:
        """The race program judges a case."""
        command: list[str | bytes] = [self.race, "--list", "--", case.encode()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise ValueError(done.stderr.strip().rpartition(": ")[2])
        return done.stdout.splitlines()

    def read_line(self, text: str, place: str) -> None:
        self.profile |= bool(re.search(r"^# mopa-run|\s#.*\bcalls=\d", text))
        if timed := TIMED.fullmatch(text):
            self.seconds[timed[1]] = self.seconds.get(timed[1], 0) + float(timed[2])
            self.places.setdefault(timed[1], place)
            return
        try:
            line = COMMENT.sub("", text)
            if not self.read_header(text, place) and not NO_SHAPE.fullmatch(line):
                self.cases += self.spell_out(self.read_shape(line))
        except ValueError as error:
            # A program may call what the race cannot.
            if self.profile:
                self.notes.append(f"{place}: skipping {line.strip()[:80]!r}: {error}")
            else:
                self.errors.append(f"{place}: {error}: {text.strip()[:80]!r}")

    def draw_from_profile(self) -> None:
        weights = weigh(self.seconds)
        if len(weights) < len(self.seconds):
            self.notes.append(f"racing {len(weights)} shapes that stand for {len(self.seconds)}")
        for case, weight in weights.items():
            try:
                self.cases += self.spell_out(f"{case}:weight{weight}")
            except ValueError as error:
                share = f"{weight / sum(weights.values()):.1%} of the time"
                self.notes.append(f"{self.places[case]}: skipping {case!r}, {share}: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("race", help="the path of mopa-race")
    parser.add_argument("file", type=Path)
    arguments = parser.parse_args()
    sheet = Sheet(arguments.race)
    try:
        for number, text in records(decode(arguments.file.read_bytes())):
            sheet.read_line(text, f"{arguments.file}, line {number}")
        sheet.draw_from_profile()
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(f"{arguments.file}: {getattr(error, 'strerror', error)}")
    for note in sheet.notes:
        print(note, file=sys.stderr)
    if sheet.errors or not sheet.cases:
        sys.exit("\n".join(sheet.errors) or f"{arguments.file} holds no shape")
    sys.stdout.buffer.write("".join(f"{case}\n" for case in dict.fromkeys(sheet.cases)).encode())


if __name__ == "__main__":
    main()
