"""Read `config.toml`. A call reads a cached copy, since a TOML parser takes as long to load as Python to start."""

import os

from ..core.paths import config_path
from ..core.settings import Settings
from ..core.typing import Any
from ..state import files
from ..state.home import CONFIG_COPY, Home

MOST_BYTES = 1 << 20  # The path may lead to an endless device.


def read_settings(config: dict[str, Any], environ: dict[str, str], text: str = "") -> Settings:
    settings = Settings(config, environ, text)
    if settings.strategy_name != "default" or "strategies" in config:  # Most calls are spared the import.
        from ..methods.strategies import resolve

        settings.choose_strategy(settings.strategy_name, resolve)
    return settings


def load_settings(environ: dict[str, str]) -> Settings:
    settings = read_settings({}, environ)
    path = config_path()
    try:
        found = os.stat(path)
        # The file may move the state folder, so its copy is kept where the environment alone puts that folder.
        cache = Home(settings.live_home).cache_path(f"{CONFIG_COPY}-{files.digest(path)}")
        # The copy names programs to run. Nobody who made the state folder elsewhere can know this stamp.
        stamp = [found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns]
        with open(path, "rb") as file:
            content = file.read(MOST_BYTES)
        text, cached = content.decode("utf-8-sig"), files.read_or_none(cache)
        if cached and cached["stamp"] == [*stamp, files.digest(text)]:
            return read_settings(cached["config"], environ, text)

        import tomli

        config = tomli.loads(text)
        settings = read_settings(config, environ, text)
        if not settings.problems:
            home = Home(Settings({}, environ).live_home, settings.may_write)
            home.store(cache, {"stamp": [*stamp, files.digest(text)], "config": config})
    except UnicodeDecodeError as error:
        settings.problems.append(f"{path}, line {content.count(10, 0, error.start) + 1}: save this file as UTF-8")
    except (OSError, ValueError, TypeError) as error:
        if os.path.lexists(path):
            settings.problems.append(f"{path}: {error}")
    return settings
