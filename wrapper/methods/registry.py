"""From a strategy to its chooser. A call imports only the one that it needs."""

from ..core.shapes import Workload
from ..core.space import contenders
from ..core.typing import Any
from ..state.home import Home, key_of
from .chooser import Chooser, Context
from .options import Options


def chooser_for(plan: Any, context: Context) -> Chooser:
    if context.options.method == "model" and contenders(context.space):
        from .portfolio.chooser import PortfolioChooser

        return PortfolioChooser(plan, context)
    return chooser_class(context.options)(plan, context)


def chooser_class(options: Options) -> type[Chooser]:
    if options.method == "leaderboard":
        from .leaderboard.chooser import LeaderboardChooser

        return LeaderboardChooser
    if options.method == "regression":
        from .regression.chooser import RegressionChooser

        return RegressionChooser
    from .hardness.chooser import HardnessChooser

    return HardnessChooser


def read_plan(home: Home, workload: Workload) -> Any:
    """One of another shape is ignored, and the learner makes it again."""
    plan = home.read_or_none(home.plan_path(key_of(workload)))
    fields = chooser_class(Options(workload["strategy"])).PLAN_FIELDS.split()
    return plan if isinstance(plan, dict) and plan.keys() >= {*fields} else None
