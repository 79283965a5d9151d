"""The part of the LP and MPS formats that every cbc reads just as `cbc_reading` does.

Cbc's readers are narrower than HiGHS's, and misread some files without a word. Where cbc is installed, its reading
is the one that counts, so it alone answers a file outside this part.
"""

import re

from ..compressed import is_lp_format
from ..instance import Unreadable
from .cbc_reading import read_text

_NUMBER = rb"\d++\.?+\d*+(?:[eE][-+]?+\d++)?+"  # In an LP file, cbc takes .5 for a name.

_KEYWORD = rb"(?i:bounds?|gen(?:erals?)?|integers?|bin(?:ary|aries)?|semi(?:s|-continuous)?|sos|end|free|inf(?:inity)?"
_KEYWORD += rb"|st\.?|s\.t\.|subject|such|m(?:in|ax)(?:imi[sz]e|imum)?)"
_NAME = rb"""(?!%s[\s:])[a-zA-Z_][\w"!#$%%&(),.;?@'`{}~]{0,98}+""" % _KEYWORD  # Cbc replaces longer ones.
_TERM = rb"(?:%s\s++)?+%s\s++" % (_NUMBER, _NAME)
_SUM = rb"(?:%s:\s++)?+(?:[-+]\s*+)?+%s(?:[-+]\s*+%s)*+" % (_NAME, _TERM, _TERM)
_LIMIT = rb"[-+]?+(?:%s|(?i:inf(?:inity)?+))\s++" % _NUMBER
_BOUND = rb"%s<=\s++%s\s++(?:<=\s++%s)?+|%s\s++(?:[<>]?=\s++%s|(?i:free)\s++)" % (_LIMIT, _NAME, _LIMIT, _NAME, _LIMIT)
_LP = (
    rb"\s*+(?i:m(?:in|ax)(?:imize)?+)\s++(?P<objective>%s)" % _SUM
    + rb"(?<=\n)(?i:subject to|s\.t\.|st)\s++(?:%s[<>]?=\s++[-+]?+%s\s++)++" % (_SUM, _NUMBER)
    + rb"(?:(?<=\n)(?i:bounds)\s++(?:%s)*+)?+" % _BOUND
    + rb"(?:(?<=\n)(?i:generals?|integers|binary|binaries)\s++(?:%s\s++)*+)*+(?i:end)\s*+" % _NAME
)

_END, _WORD = rb" *+\r?+\n", rb" ++[!-~]{1,98}+"
_VALUE = rb" ++[-+]?+\.?+%s" % _NUMBER
_ENTRIES = rb"%s(?:%s%s){1,2}+%s" % (_WORD, _WORD, _VALUE, _END)
_MPS = (
    rb"NAME(?P<title>[ -~]*+)%s(?:OBJSENSE%s ++M(?:IN|AX)(?:IMIZE)?+%s)?+" % (_END, _END, _END)
    + rb"ROWS%s(?: ++[NLGE]%s%s)++" % (_END, _WORD, _END)
    + rb"COLUMNS%s(?:%s|%s ++'MARKER' ++'INT(?:ORG|END)'%s)++" % (_END, _ENTRIES, _WORD, _END)
    + rb"RHS%s(?:%s)*+(?P<ranges>RANGES%s(?:%s)*+)?+" % (_END, _ENTRIES, _END, _ENTRIES)
    + rb"(?:BOUNDS%s(?: (?:(?:UP|LO|FX|UI|LI)%s%s%s|(?:FR|MI|PL|BV)%s%s)%s)*+)?+ENDATA\s*+"
    % (_END, _WORD, _WORD, _VALUE, _WORD, _WORD, _END)
)
# Unless the title says FREE, cbc takes eight characters for one name where they start in a fixed field.
_BLANK_IN_FIELD = rb"\n(?= )(?:.{3}|.{13}|.{38}) (?=\S.{0,5} \S)(?:.{8}\s|.{0,7}\n)"
_INFINITE = rb"\d[eE]\+?[2-9]\d\s"
_BOUND_WITHOUT_SET = rb"\n [A-Z]{2} {9}"


def require_plain(path: str) -> None:
    text = read_text(path)
    if not (_is_plain_lp(text) if is_lp_format(path) else _is_plain_mps(text)):
        raise Unreadable


def _is_plain_lp(text: bytes) -> bool:
    if b"\t" in text or not (found := re.fullmatch(_LP, re.sub(rb"\\(?<!\S\\).*", b"", text))):
        return False
    names = re.findall(rb"(?<![^\s+-])[a-zA-Z_]\S*", found["objective"])
    return len(names) == len(set(names))  # HiGHS adds up repeated costs, and cbc refuses them.


def _is_plain_mps(text: bytes) -> bool:
    text = re.sub(rb"\n\*.*", b"", b"\n" + text).lstrip(b"\n")
    if not (found := re.fullmatch(_MPS, text)) or re.search(_INFINITE, found["ranges"] or b""):
        return False
    is_free = found["title"].split()[1:] == [b"FREE"]
    return is_free or not (re.search(_BLANK_IN_FIELD, text) or re.search(_BOUND_WITHOUT_SET, text))
