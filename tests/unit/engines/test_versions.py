"""A profile serves several versions of its solver."""

import re

import pytest

from solver_auto.core.exits import Mistake
from solver_auto.engines.discovery import profile_path
from solver_auto.engines.fitting import fitted, for_version, no_findings
from solver_auto.engines.profile import read_profile


def fit(name, version):
    return fitted(read_profile(profile_path(name)), no_findings("", name) | {"version": version})


@pytest.mark.parametrize(
    ("version", "is_sound", "log"),
    [
        ("1.8.1", False, "HiGHS.log"),
        ("1.10.0", False, "HiGHS.log"),
        ("1.12.0", True, "HiGHS.log"),
        ("1.13.0", True, None),
    ],
)
def test_highs_loses_the_parameters_that_gave_wrong_optima(version, is_sound, log):
    solver = fit("highs", version)
    used = {*solver["space"]["parameters"], *(name for preset in solver["presets"] for name in preset["values"])}
    assert [name in used for name in ("mip_allow_restart", "mip_pscost_minreliable")] == [is_sound] * 2
    assert solver["grammar"].get("log_file") == log


def test_cbcs_development_line_has_a_gap_and_no_cost_strategy():
    fits = fit("cbc", "2.10.13"), fit("cbc", "devel (git:24e9f22)")
    found = [(one["grammar"]["default_gap"], "coststrategy" in one["space"]["parameters"]) for one in fits]
    assert found == [(0, True), (1e-4, False)]


@pytest.mark.parametrize("edition", ["", "Community Edition ", "Preview Edition "])
def test_cplex_banners(edition):
    banner = f"Welcome to IBM(R) ILOG(R) CPLEX(R) Interactive Optimizer {edition}12.9.0.0"
    assert re.search(read_profile(profile_path("cplex"))["version"]["pattern"], banner)["version"] == "12.9.0.0"


@pytest.mark.parametrize("lines", ["without = ['a']", "versions = '('", "versions = '1'\nwithout = ['b']"])
def test_a_faulty_exception_is_named(tmp_path, lines):
    (path := tmp_path / "p.toml").write_text(f"[parameters]\na = {{ values = [0, 1] }}\n[[exceptions]]\n{lines}")
    with pytest.raises(Mistake, match=r"p\.toml, line [35]"):
        read_profile(str(path))


@pytest.mark.parametrize(("version", "flag"), [("5.11.4", "--hhelp"), ("5.11.20", "--help"), ("5.14.7", "--help")])
def test_cryptominisat_is_asked_for_its_options_as_its_version_wants(version, flag):
    listing = for_version(read_profile(profile_path("cryptominisat5")), version)["listing"]
    text = "Usage: c [--help] [--bva VAR] [--maxtime VAR]\n  --maxtime  Stop\n  --bva   Add [nargs=0..1] [default: 0]\n"
    found = [(one["name"], one["default"]) for one in re.finditer(listing["pattern"], text, re.MULTILINE)]
    assert listing["arguments"] == [flag] and (flag == "--hhelp" or found == [("bva", "0"), ("maxtime", None)])
