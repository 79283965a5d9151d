"""Read a model as cbc does. HiGHS parses the file, and what it understands differently is put right or refused."""

import operator
import re

from ...core.typing import Any
from ..compressed import is_lp_format, open_instance
from ..instance import Unreadable
from .highs_reader import highs_core, quiet_highs

SMALLEST_COEFFICIENT = 1e-12  # HiGHS drops smaller ones.
_HARMLESS = r"below tolerance of|inconsistent bounds"


def read_text(path: str) -> bytes:
    with open_instance(path) as file:
        return file.read()


def read_as_cbc(path: str) -> Any:
    """A quiet HiGHS that holds the model. `Unreadable` says what stood in the way."""
    highs = _parse(path)
    lp, text = highs.getLp(), read_text(path)
    if highs.getHessianNumNz() or max(map(int, lp.integrality_), default=0) > int(highs_core().HighsVarType.kInteger):
        raise Unreadable("it has quadratic terms or semi-continuous variables")
    if not lp.num_col_:
        raise Unreadable("it has no variables")
    if is_lp_format(path):
        _clamp_binaries(lp, text)
        lp.row_names_ = [name.replace("HiGHS_R", "cons") for name in lp.row_names_]
    else:
        _require_one_meaning(text)
        _require_declared(lp.col_names_[-1], text)
        _free_negative_columns(lp, text)
    highs.passModel(lp)
    return highs


def _parse(path: str) -> Any:
    """HiGHS goes on after a duplicate or an unknown name, and tells of that only in its log."""
    core, highs, messages = highs_core(), quiet_highs(), []
    for name, value in (("log_to_console", False), ("output_flag", True), ("small_matrix_value", SMALLEST_COEFFICIENT)):
        highs.setOptionValue(name, value)
    highs.setCallback(lambda _, message, *rest: messages.append(message), None)
    highs.startCallback(core.cb.HighsCallbackType.kCallbackLogging)
    has_failed = highs.readModel(path) == core.HighsStatus.kError
    highs.stopCallback(core.cb.HighsCallbackType.kCallbackLogging)
    highs.setOptionValue("output_flag", False)
    complaints = [one for one in messages if one.startswith(("WARNING", "ERROR")) and not re.search(_HARMLESS, one)]
    if complaints or has_failed:
        raise Unreadable(f"HiGHS says: {' '.join([*complaints, 'not a model'][0].split())}")
    return highs


def _clamp_binaries(lp: Any, text: bytes) -> None:
    """To HiGHS, bounds beat the section `Binary`. To cbc, both hold."""
    lower, upper = lp.col_lower_, lp.col_upper_
    kinds = zip(map(int, lp.integrality_), lower, upper, strict=False)
    if not any(is_integer and (low < 0 or high > 1) for is_integer, low, high in kinds):
        return
    sections = re.findall(
        rb"(?ims)^\s*bin(?:ary|aries)?\s(.*?)^\s*(?:gen(?:erals?)?|integers?|semis?|end)\b(?!\S)", text
    )
    binaries = {name.decode() for section in sections for name in re.sub(rb"\\.*", b"", section).split()}
    for index, name in enumerate(lp.col_names_):
        if name in binaries:
            lower[index], upper[index] = max(lower[index], 0), min(upper[index], 1)
    lp.col_lower_, lp.col_upper_ = lower, upper


def _require_one_meaning(text: bytes) -> None:
    """Of several sets of right-hand sides, ranges or bounds, cbc takes the first, and HiGHS all."""
    if re.search(rb"(?m)^OBJNAME", text[: text.find(b"\nROWS")]):
        raise Unreadable("it names its objective with OBJNAME")
    _, *sections = re.split(rb"\n(RHS|RANGES|BOUNDS)\b", text[text.find(b"\nRHS") :])
    for title, section in zip(sections[::2], sections[1::2], strict=True):
        named = rb"\S+[ \t]+(\S+)[ \t]+[^-+.\d\s]" if title == b"BOUNDS" else rb"(\S+)(?:[ \t]+\S+[ \t]+\S+)+[ \t\r]*$"
        if len(set(re.findall(rb"(?m)^[ \t]+" + named, section))) > 1:
            raise Unreadable(f"it has several sets of {title.decode()}")


def _require_declared(last_column: str, text: bytes) -> None:
    """To HiGHS, a bound on an unknown name adds a column. To cbc, it is an error."""
    columns = text[text.find(b"\nCOLUMNS") : text.rfind(b"\nRHS")]
    if not re.search(rb"\n[ \t]+%s\s" % re.escape(last_column.encode()), columns):
        raise Unreadable(f"{last_column} has a bound, but is not among its columns")


def _free_negative_columns(lp: Any, text: bytes) -> None:
    """To cbc, a negative upper bound takes the default lower bound away."""
    lower, upper = lp.col_lower_, lp.col_upper_
    if not any(map(operator.gt, lower, upper, strict=True)):
        return
    bounds = re.findall(rb"(?m)^[ \t]+(\w\w)[ \t]+\S+[ \t]+(\S+)", text[text.rfind(b"\nBOUNDS") :])
    capped = {name for kind, name in bounds if kind == b"UP"} - {name for kind, name in bounds if kind != b"UP"}
    for index, name in enumerate(lp.col_names_):
        if lower[index] > upper[index]:
            if name.encode() not in capped:
                raise Unreadable(f"the bounds of {name} contradict each other")
            lower[index] = -highs_core().kHighsInf
    lp.col_lower_ = lower
