"""LP, MPS and NL files with the standard library: features from a sample of the text."""

import mmap
import re

from ...core.exits import StepAside
from ..compressed import open_instance, plain_bytes, samples
from ..instance import CHECKED_BYTES_PER_SECOND, Content, Instance

TAIL_BYTES = 4096
PROOF_SECONDS = 1  # The search for a missing proof may take this much longer than a check.
_CLOSING_WORDS = b"end bin binary binaries gen general generals integers semi semis semi-continuous sos bounds".split()


class Mip(Instance):
    def __init__(self, path: str) -> None:
        self._path = path
        self.size = size = plain_bytes(path)
        self.lane_bytes = 20 * size
        self.check_seconds = size / CHECKED_BYTES_PER_SECOND
        try:
            with open_instance(path) as file:
                lines = [line for sample in samples(file, path) for line in sample]
        except Exception as error:  # Each decompressor has errors of its own.
            raise StepAside("unreadable model") from error
        words = b" ".join(lines).split()
        numbers = [word for word in words if word.lstrip(b"+-")[:1].isdigit()]
        sizes = [word.lstrip(b"+-").lower().partition(b"e") for word in numbers]
        digits = [(mantissa.rstrip(b"0") if b"." in mantissa else mantissa).rstrip(b".") for mantissa, _, _ in sizes]
        is_unit = [digit == b"1" and not size[2].strip(b"+-0") for digit, size in zip(digits, sizes, strict=True)]
        relations = [word for word in words if word in (b"<=", b">=", b"=", b"L", b"G", b"E")]
        self.features = {
            "bytes": size,
            "words_per_row": round(len(words) / (len(relations) + 1), 2),
            "unit_share": _share(sum(is_unit), numbers),
            "fraction_share": _share(sum(b"." in digit for digit in digits), numbers),
            "negative_share": _share(sum(word.startswith(b"-") for word in words), words),
            "less_share": _share(sum(word in (b"<=", b"L") for word in relations), relations),
            "equal_share": _share(sum(word in (b"=", b"E") for word in relations), relations),
        }

    def looks_continuous(self) -> bool:
        """An LP file lists its integers last, after the bounds. An MPS file marks them among its columns or bounds."""
        suffix = self._path.lower().rpartition(".")[2]
        if suffix not in ("lp", "mps") or not self.size:
            return False
        with open(self._path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            if suffix == "mps":
                bounds = text.rfind(b"\nBOUNDS") if text.find(b"INTORG") < 0 else None
                return bounds is not None and (bounds < 0 or not re.compile(rb"\n +(?:BV|LI|UI) ").search(text, bounds))
            lines = (line.partition(b"\\")[0].strip() for line in reversed(text[-TAIL_BYTES:].lower().splitlines()))
            last = next((line for line in lines if line and line not in _CLOSING_WORDS), b"")
            return b"=" in last or b"<" in last or b">" in last or last.endswith(b" free")

    def load(self) -> Content:
        from .content import Model

        if self._path.endswith(".nl"):
            from .nl import read_nl

            return read_nl(self._path, Model())
        from .cbc_reading import read_as_cbc
        from .cbc_syntax import require_plain
        from .highs_reader import fill, read_with_highs
        from .linear import Linear

        if self.reads_as_cbc and self.is_strict:
            require_plain(self._path)
        highs = read_as_cbc(self._path) if self.reads_as_cbc else read_with_highs(self._path)
        model: LinearProgram | Linear
        if self.is_lp:
            from .duality import LinearProgram

            model = LinearProgram(highs, PROOF_SECONDS + self.check_seconds)
        else:
            model = fill(Model(), highs)
        model.sense = self.sense or model.sense
        return model


def _share(count: int, among: list[bytes]) -> float:
    return round(count / (len(among) or 1), 3)
