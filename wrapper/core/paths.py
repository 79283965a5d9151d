"""Where the user's files are, and how a message names a place in one."""

import os
import re
import sys


def absolute(path: str) -> str:
    """Empty if the path is relative and the working folder has been deleted."""
    try:
        return os.path.abspath(path)
    except FileNotFoundError:
        return ""


def _user_folder(variable: str, default: str) -> str:
    """Equal to what platformdirs gives, which takes too long to import."""
    base = os.environ.get(variable, "").strip()
    if not os.path.isabs(base):
        base = os.path.expanduser("~/Library/Application Support" if sys.platform == "darwin" else default)
    return os.path.join(base, "solver-auto")


def data_folder() -> str:
    return _user_folder("XDG_DATA_HOME", "~/.local/share")


def config_path() -> str:
    return os.path.join(_user_folder("XDG_CONFIG_HOME", "~/.config"), "config.toml")


def place_in(path: str, text: str, *keys: str) -> str:
    """The file, and the line of a TOML text on which the last of these keys follows the others."""
    end = 0
    for key in keys:
        pattern = re.compile(rf"""(?m)^[^#\n]*?(?<![\w-])["']?{re.escape(key)}["']?\s*[=.\]]""")
        if found := pattern.search(text, text.rfind("\n", 0, end) + 1):
            end = found.end()
    return f"{path}, line {text.count(chr(10), 0, end) + 1}" if end else path
