import os
from random import Random

import platformdirs
import pytest

from solver_auto.core import settings
from solver_auto.core.privacy import masked
from solver_auto.state import files, formats, history, snapshots
from solver_auto.state.home import Home
from solver_auto.system import machine


@pytest.mark.parametrize("value", [None, "", " ", "/some where"])
def test_folders_are_those_of_platformdirs(monkeypatch, value):
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(variable, raising=False)
        if value is not None:
            monkeypatch.setenv(variable, value)
    assert settings.data_folder() == platformdirs.user_data_dir("solver-auto")
    assert os.path.dirname(settings.config_path()) == platformdirs.user_config_dir("solver-auto")


def test_any_damage_to_a_file_is_noticed(tmp_path):
    path, rng = tmp_path / "f.json", Random(0)
    files.write(str(path), {"calls": 12345, "name": "é"})
    assert files.read(str(path)) == {"calls": 12345, "name": "é"}
    whole = path.read_bytes()
    for place in range(len(whole)):
        for damaged in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 1 << rng.randrange(8)]) + whole[place + 1 :],
        ):
            path.write_bytes(damaged)
            assert files.read_or_none(str(path)) is None


def test_a_record_that_outlives_its_fold_is_not_counted_again(tmp_path, monkeypatch):
    home = Home(str(tmp_path))
    home.count_aside("x", "why")
    (names,) = snapshots.pending(home).values()
    with monkeypatch.context() as patch:
        patch.setattr(history, "retire", lambda *_: None)
        assert snapshots.commit(home, snapshots.view(home, "key", names), {"folded": []})
        seen = snapshots.view(home, "key", names)
        assert snapshots.commit(home, seen, seen.snapshot)
    assert snapshots.view(home, "other", names).records
    assert not snapshots.view(home, "key", names).records


@pytest.mark.parametrize("commits", [1, 3])
def test_a_learner_that_was_overtaken_deletes_no_record(tmp_path, commits):
    home = Home(str(tmp_path))
    home.count_aside("x", "why")
    (names,) = snapshots.pending(home).values()
    slow = snapshots.view(home, "key", names)
    for number in range(commits):
        assert snapshots.commit(home, snapshots.view(home, "key"), {"folded": [], "number": number})
    assert not snapshots.commit(home, slow, {"folded": [], "number": "slow"})
    seen = snapshots.view(home, "key", names)
    assert (seen.snapshot["number"], [*seen.records]) == (commits - 1, names)


@pytest.mark.parametrize(
    ("system", "cores", "free_bytes"),
    [
        ({"/proc/self/cgroup": "0::/a/b", "/a/cpu.max": "350000 100000", "/a/b/cpu.max": "max 100000"}, 3, 8 << 20),
        (
            {
                "/proc/self/cgroup": "0::/",
                "/memory.max": "900",
                "/memory.current": "500",
                "/memory.stat": "inactive_file 100",
            },
            16,
            500,
        ),
        (
            {
                "/proc/self/cgroup": "2:cpu,cpuacct:/job\n1:memory:/job",
                "/cpu,cpuacct/job/cpu.cfs_quota_us": "50000",
                "/cpu,cpuacct/job/cpu.cfs_period_us": "100000",
                "/memory/job/memory.limit_in_bytes": "900",
                "/memory/job/memory.usage_in_bytes": "200",
            },
            1,
            700,
        ),
    ],
)
def test_control_groups_limit_cores_and_memory(monkeypatch, system, cores, free_bytes):
    system = system | {"/proc/meminfo": "MemAvailable: 8192 kB"}
    monkeypatch.setattr(
        machine, "_words", lambda path: system.get(os.path.normpath(path).removeprefix(machine.CGROUPS), "").split()
    )
    monkeypatch.setattr(machine, "allowed_cpus", lambda: set(range(16)))
    monkeypatch.setattr(os, "environ", {})
    assert (machine.cores(), machine.free_bytes(0)) == (cores, free_bytes)


def test_an_earlier_format_is_migrated_step_by_step(tmp_path, monkeypatch):
    files.write(path := str(tmp_path / "f.json"), {"n": 1})
    steps = [lambda path, content: content | {"in": os.path.basename(path)}, lambda _, content: [content]]
    with monkeypatch.context() as later:
        later.setattr(formats, "MIGRATIONS", [*formats.MIGRATIONS, *steps])
        files.write(path, migrated := files.read(path))
        assert migrated == files.read(path) == [{"n": 1, "in": "f.json"}]
    with pytest.raises(files.TooNew):
        files.read(path)


def test_only_numbers_and_keywords_of_the_users_settings_are_kept_as_they_are():
    plain = {"limits/gap": "1.5e-4", "presolve": "off", "restarts": "x,100,1.5", "t": "-.5"}
    assert masked(plain) == plain
    for text in ("/home/a", "model.lp", "..", "two words", "5\t# note", '"quoted"', "C:\\data", "x" * 40):
        hidden = masked({"name": text})
        assert text not in str(hidden) and masked(hidden) == hidden != masked({"name": text + "/"})
