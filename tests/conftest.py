import signal

import pytest

pytest.register_assert_rewrite("support.harness")

from solver_auto.learner.overview import overview  # noqa: E402
from solver_auto.state.home import Home  # noqa: E402
from support.harness import Shim  # noqa: E402

# A shell's background job starts with SIGINT ignored, and the solvers under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTSTP, signal.SIG_DFL)


@pytest.fixture
def shim(request, tmp_path, tmp_path_factory):
    shim = Shim(*request.param, tmp_path, tmp_path_factory.getbasetemp() / "surveys")
    if marker := request.node.get_closest_marker("surveyed"):
        shim.take_earlier_survey()
        if not marker.kwargs.get("with_learner"):
            shim.keep_learner_away()
    yield shim
    # The fallback hides bugs from the caller, so look for them here.
    counted = str(overview(Home(str(shim.home), writable=False)).ledger["counts"])
    shim.close()
    assert "internal error" not in counted
    assert not (shim.home / "learner.log").exists(), (shim.home / "learner.log").read_text()
