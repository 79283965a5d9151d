"""Read `config.toml`. A call reads a cached copy, since a TOML parser takes as long to load as Python to start."""

from __future__ import annotations

import os

from ..core.settings import Settings, config_path
from . import files
from .home import Home


def load_settings(environ: dict[str, str]) -> Settings:
    settings = Settings({}, environ)
    path = config_path()
    try:
        with open(path, "rb") as file:
            content = file.read()
        # The file may move the state folder, so its copy is kept where the environment alone puts that folder.
        cache = Home(settings.home).cache_path("config")
        cached = files.read_or_none(cache)
        if cached and cached["content"] == content.hex():
            return Settings(cached["config"], environ)

        import tomli

        config = tomli.loads(content.decode("utf-8-sig"))
        settings = Settings(config, environ)
        if not settings.problems:
            Home(settings.home, settings.mode == "learn").store(cache, {"content": content.hex(), "config": config})
    except (OSError, ValueError, TypeError) as error:
        if os.path.lexists(path):
            settings.problems.append(f"{path}: {error}")
    return settings
