"""The cause that `status` gives where nothing is tuned."""

import pytest

from solver_auto.learner.advice import about_workload
from solver_auto.methods.chooser import UNDER_LIMIT
from support.choosers import lane_record


@pytest.mark.parametrize(("is_untunable", "remedy"), [(False, "two cores or a longer limit"), (True, "Smaller big-M")])
def test_a_time_limit_is_blamed_only_where_the_model_could_be_tuned(is_untunable, remedy):
    lanes = [lane_record({}, 1, True) | {"why": UNDER_LIMIT}]
    record = {"workload": {"solver": "highs"}, "status": "solved", "lanes": lanes, "untunable": is_untunable}
    (note,) = about_workload([record] * 3)
    assert remedy in note
