import signal

import pytest

pytest.register_assert_rewrite("support.harness")

from support.harness import Shim  # noqa: E402

# A shell's background job starts with SIGINT ignored, and the solvers under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTSTP, signal.SIG_DFL)


@pytest.fixture
def shim(request, tmp_path):
    shim = Shim(*request.param, tmp_path)
    yield shim
    try:
        # The fallback hides bugs from the caller, so look for them here.
        counted = b"".join(path.read_bytes() for path in shim.home.glob("**/*asides*") if path.is_file())
        counted += b"".join(path.read_bytes() for path in shim.home.glob("workloads/asides/*.json"))
    except FileNotFoundError:  # The learner has just folded one in.
        counted = b""
    shim.close()
    assert b"internal error" not in counted
    assert not (shim.home / "learner.log").exists(), (shim.home / "learner.log").read_text()
