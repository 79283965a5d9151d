"""A small linear model: its files, and what can be said of a solution without the product's own reader or check."""

import itertools
import math
from dataclasses import dataclass, field

import highspy
import numpy as np

MOST_ENUMERATED = 1 << 16


@dataclass
class Column:
    cost: float
    low: float
    high: float
    is_integer: bool


@dataclass
class Row:
    terms: dict[int, float]
    low: float
    high: float


@dataclass
class Model:
    about: str = ""
    sense: int = 1  # -1 maximises.
    offset: float = 0
    columns: list[Column] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    def column(self, cost, low=0, high=1, is_integer=True):
        self.columns.append(Column(cost, low, high, is_integer))
        return len(self.columns) - 1

    def row(self, terms, low=-math.inf, high=math.inf):
        if terms := {column: value for column, value in terms.items() if value}:
            self.rows.append(Row(terms, low, high))

    def _of_columns(self, name):
        return np.array([getattr(column, name) for column in self.columns])

    def _matrix(self):
        return np.array([[row.terms.get(j, 0) for j in range(len(self.columns))] for row in self.rows], float)

    def _sides(self):
        return np.array([[row.low, row.high] for row in self.rows], float).T

    def cost(self, point):
        """To be minimised, and without the offset."""
        return self.sense * math.sumprod(self._of_columns("cost").tolist(), point.tolist())

    def _noise(self, point):
        """How far each continuous value may be off, by a solver's tolerances and its printing."""
        return ~self._of_columns("is_integer") * (1e-5 + 1e-6 * np.abs(point))

    def feasible(self, values):
        """The point with its integers rounded, or None if that is no solution."""
        point = np.where(self._of_columns("is_integer"), np.rint(values), values)
        noise, matrix, (low, high) = self._noise(point), self._matrix(), self._sides()
        activity, slack = matrix @ point, np.abs(matrix) @ (noise + 1e-12 * np.abs(point))
        tests = (
            np.abs(point - values) <= 1e-4,
            (self._of_columns("low") - noise <= point) & (point <= self._of_columns("high") + noise),
            (low - slack <= activity) & (activity <= high + slack),
        )
        return point if all(test.all() for test in tests) else None

    def is_worse(self, point, best, gap):
        """Integers count exactly, beyond the solver's relative gap."""
        costs = np.abs(self._of_columns("cost"))
        noise = costs @ (np.minimum(np.abs(point - best), self._noise(point)) + 1e-13 * np.abs(point))
        size = max(abs(self.sense * self.cost(one) + self.offset) for one in (point, best))
        return self.cost(point) - self.cost(best) > gap * size + noise

    def enumerated(self):
        """A list of its best point, empty if it has none; None if the points are too many."""
        sizes = [one.high - one.low + 1 if one.is_integer else math.inf for one in self.columns]
        if math.prod(sizes) > MOST_ENUMERATED:
            return None
        points = np.indices(list(map(int, sizes))).reshape(len(sizes), -1).T + self._of_columns("low")
        matrix, (low, high) = self._matrix(), self._sides()
        activity, slack = points @ matrix.T, 1e-12 * np.abs(points) @ np.abs(matrix).T
        points = points[((low - slack <= activity) & (activity <= high + slack)).all(axis=1)]
        return [points[np.argmin(self.sense * points @ self._of_columns("cost"))]] if len(points) else []

    def by_highspy(self):
        """What another engine finds, with no gap and with the scales taken out: a list of at most one point."""
        highs, costs = highspy.Highs(), self.sense * self._of_columns("cost")
        for name, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, "time_limit": 2.0}.items():
            highs.setOptionValue(name, value)
        highs.setOptionValue("mip_heuristic_run_feasibility_jump", False)  # It would take most of the time.
        unit = np.median(np.abs(costs[costs != 0])) / 100 if costs.any() else 1
        for j, (column, cost) in enumerate(zip(self.columns, costs / unit, strict=True)):
            highs.addCol(cost, column.low, column.high, 0, [], [])
            highs.changeColIntegrality(j, highspy.HighsVarType(column.is_integer))
        for row in self.rows:
            unit = min(map(abs, row.terms.values()))
            values = [value / unit for value in row.terms.values()]
            highs.addRow(row.low / unit, row.high / unit, len(values), [*row.terms], values)
        highs.run()
        solution = highs.getSolution()
        point = self.feasible(np.array(solution.col_value)) if solution.value_valid else None
        return [] if point is None else [point]

    def as_lp(self, takes_constant=True):
        """A range is two rows here. For a reader that takes no constant, the offset is the cost of a fixed column."""

        def terms(pairs):
            return "".join(f" {value:+} x{j}" + "\n" * (count % 6 == 5) for count, (j, value) in enumerate(pairs))

        offset = f" {self.offset:+}" + " one" * (not takes_constant) if self.offset else ""
        lines = ["Minimize" if self.sense > 0 else "Maximize"]
        lines += [f" obj:{terms(enumerate(column.cost for column in self.columns))}{offset}", "Subject To"]
        for i, row in enumerate(self.rows):
            sides = {"=": row.low} if row.low == row.high else {">=": row.low, "<=": row.high}
            for k, (relation, side) in enumerate(sides.items()):
                lines += [f" r{i}_{k}:{terms(row.terms.items())} {relation} {side}"] * math.isfinite(side)
        lines += ["Bounds", *[" one = 1"] * offset.endswith("one")]
        for j, one in enumerate(self.columns):
            lines.append(f" {one.low} <= x{j}" + f" <= {one.high}" * math.isfinite(one.high))
        integers = [f" x{j}" for j, column in enumerate(self.columns) if column.is_integer]
        return "\n".join([*lines, *["Generals"] * bool(integers), *integers, "End", ""])

    def as_mps(self):
        """For a minimisation without an offset, since readers differ on those."""
        lines, sides, ranges = ["NAME soak FREE", "ROWS", " N obj"], ["RHS"], ["RANGES"]
        for i, row in enumerate(self.rows):
            kind = "E" if row.low == row.high else "G" if math.isfinite(row.low) else "L"
            lines.append(f" {kind} r{i}")
            sides.append(f" rhs r{i} {row.high if kind == 'L' else row.low}")
            ranges += [f" range r{i} {row.high - row.low}"] * (kind == "G" and math.isfinite(row.high))
        lines, bounds = [*lines, "COLUMNS"], ["BOUNDS"]
        for is_integer, group in itertools.groupby(enumerate(self.columns), lambda pair: pair[1].is_integer):
            lines += [" m 'MARKER' 'INTORG'"] * is_integer
            for j, one in group:
                lines.append(f" x{j} obj {one.cost}")
                lines += [f" x{j} r{i} {row.terms[j]}" for i, row in enumerate(self.rows) if j in row.terms]
                bounds.append(f" LO bound x{j} {one.low}" if math.isfinite(one.low) else f" MI bound x{j}")
                bounds.append(f" UP bound x{j} {one.high}" if math.isfinite(one.high) else f" PL bound x{j}")
            lines += [" m 'MARKER' 'INTEND'"] * is_integer
        return "\n".join([*lines, *sides, *(ranges if ranges[1:] else ()), *bounds, "ENDATA", ""])
