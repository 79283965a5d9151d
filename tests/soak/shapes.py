"""Seeded models. Each has one shape, and two in five have one kind of number stretched over many powers of ten."""

import itertools
from math import inf, sumprod
from random import Random

from soak.model import Model


def cover(model, rng):
    """Units of several sizes meet a few demands. Costs follow sizes, so many solutions are nearly as good."""
    generals, rows = rng.randint(1, 4), rng.randint(1, 4)
    sizes = [[rng.randint(3, 95) for _ in range(rows)] for _ in range(generals + rng.randint(2, 9))]
    high = rng.choice([inf, inf, 4, 9])
    for j, size in enumerate(sizes):
        model.column(round(sum(size) * rng.uniform(6, 8)), 0, high if j < generals else 1)
    for i in range(rows):
        model.row({j: size[i] for j, size in enumerate(sizes)}, low=rng.randint(60, 320))


def fleet(model, rng):
    """A cover that takes only a few units, so that the bounds of general integers are tightened to nearly binary."""
    rows, generals = rng.randint(2, 3), rng.randint(1, 3)
    sizes = [
        [rng.randint(*rng.choice([(25, 95), (25, 95), (3, 45)])) for _ in range(rows)]
        for _ in range(generals + rng.randint(2, 5))
    ]
    for j, size in enumerate(sizes):
        model.column(round(sum(size) * rng.uniform(6.3, 7.7)), 0, inf if j < generals else 1)
    for i in range(rows):
        model.row({j: size[i] for j, size in enumerate(sizes)}, low=rng.randint(80, 160))


def knapsack(model, rng):
    model.sense, rows = -1, rng.randint(1, 4)
    weights = [[rng.randint(5, 999) for _ in range(rows)] for _ in range(rng.randint(6, 20))]
    for weight in weights:
        model.column(sum(weight) // rows + rng.randint(0, 300), 0, rng.choice([1, 1, 1, 3, inf]))
    for row in zip(*weights, strict=True):
        model.row(dict(enumerate(row)), high=round(sum(row) * rng.uniform(0.3, 0.7)))


def _around_a_point(model, rng, integer_share):
    """Rows of every sense that a hidden point meets. A free column is held by a row instead of by bounds."""
    point, digits = [], rng.choice([None, None, 1, 2])
    for _ in range(rng.randint(4, 12)):
        low, width = rng.choice([(0, 1), (0, 1), (0, 9), (-5, 10), (-12, 7), (2, 20)])
        is_free = rng.random() < 0.15
        bounds = (-inf, inf) if is_free else (low, low + width)
        j = model.column(round(rng.uniform(-50, 50), digits), *bounds, rng.random() < integer_share)
        point.append(rng.randint(low, low + width))
        if is_free:
            other = rng.randrange(j + 1)
            terms = {other: 1, j: 2}
            middle = sum(value * point[k] for k, value in terms.items())
            model.row(terms, middle - rng.randint(0, 20), middle + rng.randint(1, 20))
    for _ in range(rng.randint(2, 7)):
        row = [round(rng.uniform(-30, 30), digits) * (rng.random() < 0.6) for _ in point]
        middle, (below, above) = round(sumprod(row, point), 2), (rng.randint(0, 40), rng.randint(1, 40))
        sides = rng.choice([(0, 0), (below, above), (below, inf), (below, inf), (inf, above), (inf, above)])
        model.row(dict(enumerate(row)), round(middle - sides[0], 2), round(middle + sides[1], 2))
    model.sense = rng.choice([1, -1])


def integer(model, rng):
    _around_a_point(model, rng, 1.0)


def mixed(model, rng):
    _around_a_point(model, rng, 0.6)


def continuous(model, rng):
    _around_a_point(model, rng, 0.0)


def tightened(model, rng):
    """Often it has no solution."""
    _around_a_point(model, rng, 0.8)
    for row in rng.sample(model.rows, min(2, len(model.rows))):
        row.low = row.high = round((row.high if row.low == -inf else row.low) + rng.randint(-60, 60), 2)


def subset(model, rng):
    """One equality with large coefficients, which can be met, or missed by one."""
    top = 10 ** rng.randint(2, 6)
    weights = [rng.randint(top * 6 // 10, top - 1) for _ in range(rng.randint(7, 12))]
    side = sum(rng.sample(weights, len(weights) * 2 // 3)) + rng.choice([0, 0, 1, -1])
    model.row({model.column(rng.randint(1, 100)): weight for weight in weights}, side, side)


def depots(model, rng):
    """Fixed charges, with links that are tight or have a big M."""
    demands = [rng.randint(5, 40) for _ in range(rng.randint(3, 6))]
    big, flows = rng.choice([sum(demands), sum(demands), 10 ** rng.randint(3, 9)]), []
    for _ in range(rng.randint(3, 5)):
        flows.append([model.column(rng.randint(1, 20), 0, inf, False) for _ in demands])
        model.row(dict.fromkeys(flows[-1], 1) | {model.column(rng.randint(50, 300)): -big}, high=0)
        model.row(dict.fromkeys(flows[-1], 1), high=round(sum(demands) * rng.uniform(0.35, 0.8)))
    for demand, inflows in zip(demands, zip(*flows, strict=True), strict=True):
        model.row(dict.fromkeys(inflows, 1), demand, rng.choice([demand, inf]))


def assignment(model, rng):
    """A job that fits no machine pays a penalty."""
    penalty, machines = 10 ** rng.choice([2, 2, 3, rng.randint(4, 10)]), range(rng.randint(2, 3))
    jobs = [[model.column(rng.randint(10, 50)) for _ in machines] for _ in range(rng.randint(5, 11))]
    for job in jobs:
        model.row(dict.fromkeys([*job, model.column(penalty, 0, inf, False)], 1), 1, 1)
    for machine in zip(*jobs, strict=True):
        model.row({j: rng.randint(5, 25) for j in machine}, high=rng.randint(20, 55))


def packing(model, rng):
    """Cliques, partitions and implications over binaries."""
    model.sense = -1
    columns = [model.column(rng.randint(1, 60)) for _ in range(rng.randint(10, 24))]
    for _ in range(rng.randint(8, 30)):
        members, kind = rng.sample(columns, rng.randint(2, 5)), rng.random()
        if kind < 0.15:
            model.row({members[0]: 1, members[1]: -1}, high=0)
        else:
            model.row(dict.fromkeys(members, 1), 1 if kind < 0.3 else -inf, 1)


def lots(model, rng):
    """Lot sizing in whole batches, with set-ups."""
    batch, stock = rng.randint(3, 25), {}
    for _ in range(rng.randint(3, 7)):
        batches, demand = model.column(rng.randint(10, 60), 0, inf), rng.randint(0, 60)
        kept = model.column(rng.randint(1, 12) / 4, 0, rng.choice([inf, 80]), False)
        model.row(stock | {batches: batch, kept: -1}, demand, demand)
        model.row({batches: 1, model.column(rng.randint(40, 250)): -rng.randint(15, 40)}, high=0)
        stock = {kept: 1}


def sequence(model, rng):
    """Jobs on one machine, in an order that disjunctions with a big M choose."""
    lengths = [rng.randint(2, 20) for _ in range(rng.randint(3, 5))]
    big, is_integer = rng.choice([sum(lengths) + 20, 10 ** rng.randint(3, 8)]), rng.random() < 0.5
    starts = [model.column(rng.randint(1, 9), rng.randint(0, 15), inf, is_integer) for _ in lengths]
    for one, other in itertools.combinations(starts, 2):
        is_first = model.column(0)
        model.row({other: 1, one: -1, is_first: -big}, low=lengths[one] - big)
        model.row({one: 1, other: -1, is_first: big}, low=lengths[other])


def _times(value, power):
    return float(f"{value}e{power}") if abs(value) < inf else value


def costs(model, rng):
    power = rng.randint(-10, 9)
    for column in model.columns:
        column.cost = _times(column.cost, power)
    return power


def some_costs(model, rng):
    power = rng.choice([-1, 1]) * rng.randint(2, 9)
    for column in rng.sample(model.columns, rng.randint(1, len(model.columns) // 2)):
        column.cost = _times(column.cost, power)
    return power


def rows(model, rng):
    power = rng.randint(-8, 8)
    for row in rng.sample(model.rows, rng.choice([1, len(model.rows)])):
        row.terms = {j: _times(value, power) for j, value in row.terms.items()}
        row.low, row.high = _times(row.low, power), _times(row.high, power)
    return power


def offset(model, rng):
    model.offset = rng.choice([-1, 1]) * rng.randint(1, 9) * 10 ** (power := rng.randint(0, 11))
    return power


def bounds(model, rng):
    """A large number where the modeller means no bound."""
    large = 10 ** (power := rng.randint(4, 12))
    for column in model.columns:
        column.low, column.high = max(column.low, -large), min(column.high, large)
    return power


def sides(model, rng):
    """Some columns count from a large number, which moves their bounds, the right-hand sides and the objective."""
    shift = 10 ** (power := rng.randint(2, 9))
    for j in rng.sample(range(len(model.columns)), rng.randint(1, 3)):
        for one, by in [(model.columns[j], shift), *((row, shift * row.terms.get(j, 0)) for row in model.rows)]:
            one.low, one.high = round(one.low + by, 2), round(one.high + by, 2)
    return power


SHAPES = [cover, cover, fleet, fleet, knapsack, knapsack, integer, integer, mixed, mixed, mixed, continuous, tightened]
SHAPES += [subset, depots, assignment, packing, lots, sequence]
STRETCHES = [costs, costs, some_costs, rows, offset, bounds, sides]


def generate(seed, is_relaxed=False):
    rng = Random(seed)
    shape = rng.choice(SHAPES)
    shape(model := Model(shape.__name__), rng)
    if not model.rows:
        model.row({0: 1}, high=30)
    if rng.random() < 0.4:
        stretch = rng.choice(STRETCHES)
        model.about += f", {stretch.__name__} 1e{stretch(model, rng)}"
    for column in model.columns if is_relaxed else ():
        column.is_integer = False
    return model
