import pytest

from solver_auto.core.shapes import Briefing
from solver_auto.methods.hardness.shapes import Plan
from solver_auto.methods.leaderboard.shapes import Board
from solver_auto.methods.options import Options
from solver_auto.methods.registry import chooser_class
from solver_auto.methods.regression.shapes import Forecast


@pytest.mark.parametrize(("method", "shape"), [("model", Plan), ("leaderboard", Board), ("regression", Forecast)])
def test_the_fields_that_a_call_expects_are_those_of_the_plans(method, shape):
    fields = chooser_class(Options({"method": method})).PLAN_FIELDS.split()
    assert {*fields} == {*shape.__required_keys__, *Briefing.__annotations__}
