import sys

import pytest

from solver_auto.call import survey


def test_waits_for_a_core_do_not_count_against_a_binary(monkeypatch):
    monkeypatch.setattr(survey, "ANSWER_SECONDS", 0.01)
    slow = [sys.executable, "-c", "import time; time.sleep(0.3); print('here')"]
    monkeypatch.setattr(survey.machine, "waited_seconds", lambda pid: 0)
    with pytest.raises(TimeoutError):
        survey.ask(slow, [], {})
    monkeypatch.setattr(survey.machine, "waited_seconds", lambda pid: 60)
    assert survey.ask(slow, [], {}) == "here\n"
