"""Why what has been learned is not being used, and what the user can do about it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..core.settings import Settings, solver_variable
from ..core.shapes import Record
from ..methods.chooser import PINNED, UNDER_LIMIT
from ..methods.evidence import is_own
from ..methods.hardness.chooser import CONFIRMING, TOO_SHORT
from ..race.schedule import UNCHECKED, UNTRUSTED
from ..state.home import NOT_FOUND

FEWEST_CALLS = 3  # One or two untuned calls are no cause for advice.
_CONFIRMING = "only they may say that a model is infeasible or unbounded, as these are. There is nothing to gain here"
_CAUSES = {
    UNDER_LIMIT: "the calls have one lane, and might reach their time limit. Give them two cores or a longer limit."
    " Tuning starts after 8 calls in a row have finished in time",
    UNCHECKED: "we cannot check a tuned answer: the file has something that we do not read, or numbers of very"
    " different sizes. Smaller big-M values help",
    UNTRUSTED: "no tuned lane gave an answer that we could trust. `solver-auto explain` shows how each ended",
    CONFIRMING: _CONFIRMING,
    TOO_SHORT: "the solves are too short to gain from tuning. The bare solver is quicker for these",
    PINNED: "they are pinned. `solver-auto pin {solver} --clear` lets calls race again",
}
_UNPAID = "no other settings have been faster of late. One call in eight still tries some"


def about_settings(settings: Settings) -> list[str]:
    modes = {
        "off": "The mode is 'off', so calls go straight to the real solver. Set it to 'learn'.",
        "frozen": "The mode is 'frozen', or a snapshot is named, so calls have one lane and nothing new is learned.",
    }
    return [modes[settings.mode]] if settings.mode in modes else []


def about_workload(recent: list[Record]) -> list[str]:
    """From its last calls."""
    causes = [_why_untuned(record) for record in recent]
    if len(recent) < FEWEST_CALLS or not all(causes):
        return []
    cause = _CAUSES.get(Counter(causes).most_common(1)[0][0] or "", _UNPAID).format(**recent[-1]["workload"])
    return [f"The last {len(recent)} calls were all answered by your own settings alone, because {cause}."]


def _why_untuned(record: Record) -> str | None:
    if record.get("untunable"):  # Whatever else kept tuned lanes out, mending it would not help.
        return UNCHECKED
    own = [lane.get("why", "") for lane in record["lanes"] if is_own(lane)]
    if own and (len(own) == len(record["lanes"]) or own[-1] in (UNCHECKED, UNTRUSTED)):
        return CONFIRMING if own[-1] == UNTRUSTED and "infeasible" in record["status"] else own[-1] or _UNPAID
    return None


def missing_solvers(calls: Iterator[Any]) -> Iterator[str]:
    """A problem for each solver that its last call could not find. Under cron, PATH is not that of a shell."""
    seen = set()
    for call in calls:
        solver = call["workload"]["solver"] if "workload" in call else call["solver"]
        if solver not in seen and call.get("reason") == NOT_FOUND:
            yield (
                f"the last call of {solver}-auto found no {solver}, with PATH={call.get('path', '')};"
                f" set {solver_variable(solver)} for that job, or give the path under [solvers] in config.toml"
            )
        seen.add(solver)
