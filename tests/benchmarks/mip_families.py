"""Seeded families of MIP instances in LP format, for the tests and the priors.

At scale 1 each fits CPLEX's Community Edition.
"""

import itertools
import math
from random import Random


class Model:
    def __init__(self):
        self.sense, self.objective, self.rows, self.bounds, self.integers = "Minimize", [], [], [], []

    def variable(self, cost=0, upper=1, integer=True):
        name = f"x{len(self.bounds)}"
        self.objective.append((cost, name))
        self.bounds.append(f" 0 <= {name} <= {upper}" if upper else f" {name} >= 0")
        self.integers += [name] * integer
        return name

    def amount(self, cost=0, upper=None):
        return self.variable(cost, upper, integer=False)

    def row(self, terms, relation, side):
        self.rows.append(f" r{len(self.rows)}: {_sum(terms)} {relation} {side:.12g}")

    def text(self):
        integers = ["Generals", *(f" {name}" for name in self.integers)] if self.integers else []
        parts = [self.sense, f" obj: {_sum(self.objective)}", "Subject To", *self.rows, "Bounds", *self.bounds]
        return "\n".join([*parts, *integers, "End\n"])


def _sum(terms):
    words = [f"{'-' if factor < 0 else '+'} {abs(factor):.12g} {name}" for factor, name in terms]
    return "\n  ".join(" ".join(words[start : start + 10]) for start in range(0, len(words), 10))


def ones(names):
    return [(1, name) for name in names]


def knapsacks(model, rng, scale):
    model.sense = "Maximize"
    weights = [[rng.randint(1, 1000) for _ in range(5)] for _ in range(round(32 * scale))]
    items = [model.variable(sum(weight) // 5 + rng.randint(1, 500)) for weight in weights]
    for column in zip(*weights, strict=True):
        model.row(zip(column, items, strict=True), "<=", sum(column) // 2)


def stable(model, rng, scale):
    """Heaviest independent set of a random graph."""
    model.sense = "Maximize"
    vertices = [model.variable(rng.randint(5, 9)) for _ in range(round(85 * scale))]
    for edge in rng.sample(list(itertools.combinations(vertices, 2)), round(4.5 * len(vertices))):
        model.row(ones(edge), "<=", 1)


def assignment(model, rng, scale):
    """Jobs to machines of limited capacity, where the cheap choice is the heavy one."""
    loads = [[rng.randint(5, 60) for _ in range(5)] for _ in range(round(22 * scale))]
    choices = [[model.variable(70 - load + rng.randint(-9, 9)) for load in job] for job in loads]
    for job in choices:
        model.row(ones(job), "=", 1)
    for load, machine in zip(zip(*loads, strict=True), zip(*choices, strict=True), strict=True):
        model.row(zip(load, machine, strict=True), "<=", int(0.8 * sum(load) / 5))


def lots(model, rng, scale):
    """Lot sizing of several products on one line, with set-up times."""
    periods = round(11 * scale)
    use = [[] for _ in range(periods)]
    for _ in range(6):
        demand, stock, setup = [rng.randint(20, 100) for _ in range(periods)], [], rng.randint(200, 700)
        for period in range(periods):
            made, on, kept = model.amount(), model.variable(setup), model.amount(rng.randint(1, 3))
            model.row([*stock, (1, made), (-1, kept)], "=", demand[period])
            model.row([(1, made), (-sum(demand[period:]), on)], "<=", 0)
            use[period] += [(1, made), (15, on)]
            stock = [(1, kept)]
    for period, terms in enumerate(use):
        model.row(terms, "<=", 480 if period else 750)


def network(model, rng, scale):
    """Fixed-charge transport."""
    size = round(9 * scale)
    supply, demand = ([rng.randint(low, 60) for _ in range(size)] for low in (25, 10))
    flows = [[model.amount(rng.randint(1, 4)) for _ in demand] for _ in supply]
    for source, sink in itertools.product(range(size), repeat=2):
        opened = model.variable(rng.randint(150, 400))
        model.row([(1, flows[source][sink]), (-min(supply[source], demand[sink]), opened)], "<=", 0)
    for amount, row in zip(supply, flows, strict=True):
        model.row(ones(row), "<=", amount)
    for amount, column in zip(demand, zip(*flows, strict=True), strict=True):
        model.row(ones(column), ">=", amount * min(1, 0.97 * sum(supply) / sum(demand)) // 1)


def tardiness(model, rng, scale, big=None):
    """Order jobs on one machine, with disjunctive rows."""
    lengths = [rng.randint(3, 20) for _ in range(round(8 * scale))]
    big = big or 2 * sum(lengths)
    starts = [model.amount(upper=sum(lengths)) for _ in lengths]
    for start, length in zip(starts, lengths, strict=True):
        late = model.amount(rng.randint(1, 9))
        model.row([(1, start), (-1, late)], "<=", rng.randint(0, sum(lengths) * 6 // 10) - length)
    for a, b in itertools.combinations(range(len(lengths)), 2):
        before = model.variable()
        model.row([(1, starts[a]), (-1, starts[b]), (big, before)], "<=", big - lengths[a])
        model.row([(1, starts[b]), (-1, starts[a]), (-big, before)], "<=", -lengths[b])


def guards(model, rng, scale):
    """Cheapest set of vertices that sees each vertex of a random graph twice."""
    vertices = [model.variable(rng.randint(10, 20)) for _ in range(round(70 * scale))]
    for vertex in vertices:
        model.row(ones(sorted({vertex, *rng.sample(vertices, 8)})), ">=", 2)


def blend(model, rng, scale):
    """General integers under dense covering rows."""
    amounts = [model.variable(rng.randint(40, 60), upper=7) for _ in range(round(32 * scale))]
    for _ in range(round(10 * scale)):
        model.row([(rng.randint(1, 70), amount) for amount in amounts], ">=", rng.randint(900, 1100))


def tour(model, rng, scale):
    """A travelling salesman, with the ordering rows of Miller, Tucker and Zemlin."""
    points = [(rng.random(), rng.random()) for _ in range(round(17 * scale))]
    cities = range(len(points))
    arcs = {
        (a, b): model.variable(round(1000 * math.dist(points[a], points[b])))
        for a, b in itertools.permutations(cities, 2)
    }
    ranks = [model.amount(upper=len(points)) for _ in cities]
    for city, end in itertools.product(cities, (0, 1)):
        model.row(ones(name for arc, name in arcs.items() if arc[end] == city), "=", 1)
    for (a, b), arc in arcs.items():
        if a and b:
            model.row([(1, ranks[a]), (-1, ranks[b]), (len(points), arc)], "<=", len(points) - 1)


def depots(model, rng, scale, big=None):
    """Which depots to open, with one big-M row for each."""
    customers = [rng.randint(5, 30) for _ in range(round(14 * scale))]
    flows = [[model.amount(rng.randint(1, 20)) for _ in customers] for _ in range(round(8 * scale))]
    for row in flows:
        model.row([*ones(row), (-(big or sum(customers)), model.variable(rng.randint(100, 300)))], "<=", 0)
        model.row(ones(row), "<=", sum(customers) // 3 + 10)
    for amount, column in zip(customers, zip(*flows, strict=True), strict=True):
        model.row(ones(column), "=", amount)


def split(model, rng, scale):
    """Halve several sums at once (Cornuejols and Dawande): almost surely infeasible, and from scale 2 out of reach."""
    items = [model.variable(rng.randint(1, 9)) for _ in range(round(20 * scale))]
    for _ in range(round(3 * scale)):
        weights = [rng.randint(1, 99) for _ in items]
        model.row(zip(weights, items, strict=True), "=", sum(weights) // 2)


def near_split(model, rng, scale):
    """The same with costly slack, so that an incumbent is found at once."""
    items = [model.variable() for _ in range(round(20 * scale))]
    for _ in range(round(3 * scale)):
        weights = [rng.randint(1, 99) for _ in items]
        slack = [(1, model.amount(1)), (-1, model.amount(1))]
        model.row([*zip(weights, items, strict=True), *slack], "=", sum(weights) // 2)


def crews(model, rng, scale):
    """Partition flights into duties, with a costly reserve for each."""
    flights = [[model.variable(400)] for _ in range(round(26 * scale))]
    for _ in range(round(230 * scale)):
        duty = rng.sample(flights, rng.randint(3, 7))
        chosen = model.variable(20 * len(duty) + rng.randint(0, 60))
        for flight in duty:
            flight.append(chosen)
    for duties in flights:
        model.row(ones(duties), "=", 1)


def bookings(model, rng, scale):
    """Accept the best requests for rooms, some of which hold two."""
    model.sense = "Maximize"
    rooms = [[] for _ in range(round(36 * scale))]
    for _ in range(round(130 * scale)):
        wanted = rng.sample(rooms, rng.randint(3, 7))
        accepted = model.variable(10 * len(wanted) + rng.randint(0, 25))
        for room in wanted:
            room.append(accepted)
    for requests in filter(None, rooms):
        model.row(ones(requests), "<=", rng.choice((1, 1, 2)))


def medians(model, rng, scale):
    """A few centres that serve every site, at distances that follow no geometry."""
    centres = [model.variable() for _ in range(round(24 * scale))]
    model.row(ones(centres), "=", 4)
    for _ in centres:
        served = [model.amount(rng.randint(1, 100)) for _ in centres]
        model.row(ones(served), "=", 1)
        for share, centre in zip(served, centres, strict=True):
            model.row([(1, share), (-1, centre)], "<=", 0)


def commitment(model, rng, scale):
    """Which power plants run in each hour, with start-up costs and ramps."""
    hours, sizes = round(12 * scale), [rng.randint(40, 160) for _ in range(round(10 * scale))]
    supply = [[] for _ in range(hours)]
    for size in sizes:
        fuel, idle, start, last = rng.uniform(18, 22), size * rng.randint(4, 6), size * rng.randint(5, 15), None
        for hour in range(hours):
            on, power, started = model.variable(idle), model.amount(round(fuel, 2)), model.amount(start)
            model.row([(1, power), (-size, on)], "<=", 0)
            model.row([(1, power), (-0.6 * size, on)], ">=", 0)
            if last:
                model.row([(1, on), (-1, last[0]), (-1, started)], "<=", 0)
                model.row([(1, power), (-1, last[1])], "<=", 0.7 * size)
            supply[hour].append(power)
            last = on, power
    for hour, powers in enumerate(supply):
        model.row(ones(powers), "=", round(sum(sizes) * (0.55 + 0.2 * math.sin(hour / 2) + rng.uniform(-0.05, 0.05))))


def cables(model, rng, scale):
    """Install whole cables on a ring with chords, so that several commodities can flow."""
    size = round(9 * scale)
    links = [(a, (a + 1) % size) for a in range(size)] + [tuple(rng.sample(range(size), 2)) for _ in range(size)]
    loads = [[(-20, model.variable(rng.randint(30, 90), upper=9))] for _ in links]
    for source in rng.sample(range(size), 5):
        balance = [[] for _ in range(size)]
        for link, load in zip(links, loads, strict=True):
            for tail, head in (link, link[::-1]):
                load.append((1, flow := model.amount(0.1)))
                balance[tail].append((-1, flow))
                balance[head].append((1, flow))
        for node in set(range(size)) - {source}:
            model.row(balance[node], "=", rng.randint(0, 6))
    for load in loads:
        model.row(load, "<=", 0)


def cut(model, rng, scale):
    """The heaviest cut of a sparse graph."""
    model.sense = "Maximize"
    sides = [model.variable() for _ in range(round(30 * scale))]
    for ends in rng.sample(list(itertools.combinations(sides, 2)), 3 * len(sides)):
        is_cut = model.amount(rng.randint(1, 9), upper=1)
        model.row([(-1, is_cut), *ones(ends)], ">=", 0)
        model.row([(1, is_cut), *ones(ends)], "<=", 2)


def portfolio(model, rng, scale):
    """Track an index with a few assets, in the least absolute deviation."""
    weights = [model.amount(upper=1) for _ in range(round(20 * scale))]
    held = [model.variable() for _ in weights]
    model.row(ones(weights), "=", 1)
    model.row(ones(held), "<=", 5)
    for weight, flag in zip(weights, held, strict=True):
        model.row([(1, weight), (-0.4, flag)], "<=", 0)
    for _ in range(round(24 * scale)):
        returns = [round(rng.choice((1, -1)) * rng.uniform(0.2, 9), 2) for _ in weights]
        errors = [(1, model.amount(1)), (-1, model.amount(1))]
        model.row([*zip(returns, weights, strict=True), *errors], "=", round(sum(returns) / len(returns), 3))


_TRAINING = knapsacks, stable, assignment, lots, network, tardiness, guards, blend, tour
FAMILIES = {f.__name__: f for f in (*_TRAINING, crews, bookings, medians, commitment, cables)}
OTHERS = {f.__name__: f for f in (depots, split, near_split, cut, portfolio)}  # The priors never see these.


def generate(family, seed, scale=1.0, **options):
    model = Model()
    (FAMILIES | OTHERS)[family](model, Random(f"{family}/{seed}"), scale, **options)
    return model.text()
