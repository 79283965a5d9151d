"""Seeded families of SAT instances, for the demo, the tests and the priors."""

import itertools
from random import Random


class Formula:
    def __init__(self):
        self.variables = 0
        self.clauses = []

    def fresh(self, count):
        self.variables += count
        return list(range(self.variables - count + 1, self.variables + 1))

    def add(self, *literals):
        self.clauses.append(literals)

    def at_most_one(self, literals):
        for a, b in itertools.combinations(literals, 2):
            self.add(-a, -b)

    def parity(self, literals, odd):
        for signs in itertools.product((1, -1), repeat=len(literals)):
            if signs.count(-1) % 2 != odd:
                self.add(*(sign * literal for sign, literal in zip(signs, literals, strict=True)))

    def both(self, a, b):
        (out,) = self.fresh(1)
        self.clauses += [(-out, a), (-out, b), (out, -a, -b)]
        return out

    def differ(self, a, b):
        (out,) = self.fresh(1)
        self.parity([a, b, out], 0)
        return out

    def false(self):
        (out,) = self.fresh(1)
        self.add(-out)
        return out

    def plus(self, left, right):
        """Ripple-carry sum of two words of one width, without the last carry."""
        total, carry = [], self.false()
        for a, b in zip(left, right, strict=True):
            half = self.differ(a, b)
            total.append(self.differ(half, carry))
            carry = -self.both(-self.both(a, b), -self.both(half, carry))
        return total

    def times(self, left, right, width):
        total = [self.false()] * width
        for shift, bit in enumerate(right[:width]):
            row = [self.both(a, bit) for a in left[: width - shift]]
            total[shift:] = self.plus(total[shift:], row + [self.false()] * (width - shift - len(row)))
        return total

    def dimacs(self, rng):
        """Clause order is shuffled, so that families with few distinct formulas still vary."""
        rng.shuffle(self.clauses)
        lines = (" ".join(map(str, clause)) + " 0\n" for clause in self.clauses)
        return f"p cnf {self.variables} {len(self.clauses)}\n{''.join(lines)}"


def uniform(formula, rng, scale):
    """Random 4-SAT just past its threshold."""
    variables = formula.fresh(round(rng.uniform(78, 86) * scale))
    for _ in range(round(len(variables) * 10.1)):
        formula.add(*(rng.choice((v, -v)) for v in rng.sample(variables, 4)))


def factoring(formula, rng, scale):
    """Is this odd number a product of two half-length words?"""
    bits = round(16 * scale)
    number = rng.getrandbits(2 * bits - 2) | 1 | 1 << 2 * bits - 2
    for place, bit in enumerate(formula.times(formula.fresh(bits), formula.fresh(bits), 2 * bits)):
        formula.add(bit if number >> place & 1 else -bit)


def miter(formula, rng, scale):
    """Multiplication commutes: unsatisfiable."""
    bits = round(7 * scale)
    a, b = formula.fresh(bits), formula.fresh(bits)
    width = bits + rng.randint(1, 2)
    formula.add(*map(formula.differ, formula.times(a, b, width), formula.times(b, a, width), strict=True))


def adders(formula, rng, scale):
    """A sum of words does not depend on their order: unsatisfiable."""
    words = [formula.fresh(round(14 * scale)) for _ in range(4)]
    sums = []
    for order in ((0, 1, 2, 3), rng.choice(((3, 1, 2, 0), (2, 3, 0, 1), (3, 0, 2, 1)))):
        total = words[order[0]]
        for index in order[1:]:
            total = formula.plus(total, words[index])
        sums.append(total)
    formula.add(*map(formula.differ, *sums, strict=True))


def latin(formula, rng, scale):
    """Complete a Latin square from which some cells were rubbed out: satisfiable."""
    order = round(34 * scale)
    square = [[(row + column) % order for column in range(order)] for row in range(order)]
    for _ in range(order**2):  # Swap two rows along one cycle of symbols, and transpose.
        upper, lower = rng.sample(square, 2)
        cycle = [rng.randrange(order)]
        while (column := upper.index(lower[cycle[-1]])) != cycle[0]:
            cycle.append(column)
        for column in cycle:
            upper[column], lower[column] = lower[column], upper[column]
        square = [list(line) for line in zip(*square, strict=True)]
    holes = rng.sample(list(itertools.product(range(order), repeat=2)), round(0.42 * order**2))
    groups = {}
    for row, column in holes:
        free = {square[r][c] for r, c in holes if r == row} & {square[r][c] for r, c in holes if c == column}
        for symbol, variable in zip(sorted(free), formula.fresh(len(free)), strict=True):
            for group in ((row, column, None), (row, None, symbol), (None, column, symbol)):
                groups.setdefault(group, []).append(variable)
    for group in groups.values():
        formula.add(*group)
        formula.at_most_one(group)


def timetable(formula, rng, scale):
    """Put exams into five slots so that those with a student in common differ."""
    exams = [formula.fresh(5) for _ in range(round(rng.uniform(66, 74) * scale))]
    for exam in exams:
        formula.add(*exam)
        formula.at_most_one(exam)
    for a, b in rng.sample(list(itertools.combinations(exams, 2)), round(6.7 * len(exams))):
        for pair in zip(a, b, strict=True):
            formula.at_most_one(pair)


def preimage(formula, rng, scale):
    """Find an input on which a few rounds of an add-rotate-xor hash give these bits."""
    a, b = formula.fresh(16), formula.fresh(16)
    message = a + b
    for _ in range(6):
        a = formula.plus(a[7:] + a[:7], b)
        a = [rng.choice((bit, -bit)) for bit in a]
        b = list(map(formula.differ, b[-2:] + b[:-2], a, strict=True))
        a, b = b, [formula.differ(x, formula.both(y, z)) for x, y, z in zip(a, b, b[5:] + b[:5], strict=True)]
    for bit in rng.sample(list(map(formula.differ, a + b, message, strict=True)), round(13 * scale)):
        formula.add(rng.choice((bit, -bit)))


def modular(formula, rng, scale):
    """Random 3-SAT whose clauses mostly stay within communities, as those of industrial formulas do."""
    communities = [formula.fresh(round(55 * scale)) for _ in range(24)]
    for _ in range(round(4.12 * formula.variables)):
        if rng.random() < 0.86:
            variables = rng.sample(rng.choice(communities), 3)
        else:
            variables = [rng.choice(community) for community in rng.sample(communities, 3)]
        formula.add(*(rng.choice((v, -v)) for v in variables))


def pigeons(formula, rng, scale):
    """One pigeon too many: unsatisfiable, and from a scale of 1.6 out of any solver's reach but Lingeling's."""
    holes = round(8 * scale)
    seats = [formula.fresh(holes) for _ in range(holes + 1)]
    for pigeon in seats:
        formula.add(*pigeon)
    for hole in zip(*seats, strict=True):
        formula.at_most_one(hole)


def loose(formula, rng, scale):
    """Random 4-SAT well below its threshold, where a random walk does best."""
    variables = formula.fresh(round(rng.uniform(190, 210) * scale**2))
    for _ in range(round(len(variables) * 8.7)):
        formula.add(*(rng.choice((v, -v)) for v in rng.sample(variables, 4)))


def progressions(formula, rng, scale):
    """Two-colour the first numbers with no short progression in one colour and no long one in the other."""
    long = round(10.5 * scale)
    numbers = formula.fresh(round(long * long * rng.uniform(0.92, 1.05)))
    for length, sign in ((3, 1), (long, -1)):
        for start, step in itertools.product(range(len(numbers)), range(1, len(numbers))):
            if start + (length - 1) * step < len(numbers):
                formula.add(*(sign * number for number in numbers[start::step][:length]))


def charges(formula, rng, scale):
    """Tseitin's parity rows on a random graph, with an odd total: unsatisfiable."""
    vertices = [[] for _ in range(round(29 * scale))]
    for _ in range(2):
        ring = rng.sample(vertices, len(vertices))
        for a, b, edge in zip(ring, ring[1:] + ring[:1], formula.fresh(len(ring)), strict=True):
            a.append(edge)
            b.append(edge)
    for index, edges in enumerate(vertices):
        formula.parity(edges, index == 0)


def workshop(formula, rng, scale):
    """A job shop with a tight horizon, in the order encoding: large, and mostly propagation."""
    size = round(12 * scale)
    horizon, tasks = round(size * rng.uniform(7.6, 8.6)), [[] for _ in range(size)]
    for _ in range(size):
        before = None
        for machine in rng.sample(tasks, size):
            length, begun = rng.randint(1, 9), formula.fresh(horizon)  # begun[t]: it starts at t or earlier.
            formula.clauses += [(-a, b) for a, b in itertools.pairwise(begun)] + [(begun[horizon - length],)]
            if before:
                _precedes(formula, before, begun)
            machine.append(before := (length, begun))
    for machine in tasks:
        for a, b in itertools.combinations(machine, 2):
            (order,) = formula.fresh(1)
            _precedes(formula, a, b[1], order)
            _precedes(formula, b, a[1], -order)


def _precedes(formula, task, later, *unless):
    length, begun = task
    for time, literal in enumerate(later):
        formula.add(*unless, -literal, *([begun[time - length]] if time >= length else []))


def watchmen(formula, rng, scale):
    """A small set that meets many random sets, counted with Sinz's sequential counter."""
    posts = formula.fresh(round(52 * scale))
    for _ in range(2 * len(posts)):
        formula.add(*rng.sample(posts, 5))
    counts = [formula.fresh(round(0.235 * len(posts))) for _ in posts]
    for post, count, earlier in zip(posts, counts, [[], *counts], strict=False):
        formula.add(-post, count[0])
        for index, reached in enumerate(earlier):
            formula.add(-reached, count[index])
            formula.add(-post, -reached, *count[index + 1 : index + 2])


def clique(formula, rng, scale):
    """Does a random graph have a clique of this size? Its members are picked in order."""
    size = round(84 * scale)
    apart = [pair for pair in itertools.combinations(range(size), 2) if rng.random() < 0.5]
    members = [formula.fresh(size) for _ in range(9)]
    for member in members:
        formula.add(*member)
    for first, second in itertools.combinations(members, 2):
        formula.clauses += [(-first[a], -second[b]) for a, b in apart]
    for first, second in itertools.pairwise(members):
        formula.clauses += [(-first[a], -second[b]) for a in range(size) for b in range(a + 1)]


def automaton(formula, rng, scale):
    """Recover the start of a ring of Wolfram's rule 30 from one cell's history: a bounded model check."""
    row = formula.fresh(round(45 * scale))
    for _ in range(len(row) + 4):
        formula.add(rng.choice((row[0], -row[0])))
        neighbours = zip(row[-1:] + row[:-1], row, row[1:] + row[:1], strict=True)
        row = [formula.differ(left, -formula.both(-centre, -right)) for left, centre, right in neighbours]


_TRAINING = uniform, loose, modular, factoring, miter, adders, preimage, charges, latin, timetable, pigeons
FAMILIES = {f.__name__: f for f in (*_TRAINING, progressions, workshop, watchmen)}
OTHERS = {f.__name__: f for f in (clique, automaton)}  # The priors never see these.


def generate(family, seed, scale=1.0):
    formula, rng = Formula(), Random(f"{family}/{seed}")
    (FAMILIES | OTHERS)[family](formula, rng, scale)
    return formula.dimacs(rng)
