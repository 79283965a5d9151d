"""The configurations that fill the pool's vacancies (sections 4.2.3.2, 4.3.3.2 and 6.2)."""

from collections.abc import Iterator, Sequence
from random import Random

from ...core.breeding import crossover, random_configuration, reroll
from ...core.shapes import Configuration, Member, Space
from .options import LeaderboardOptions


def _spin(pool: list[Member], rng: Random) -> Member:
    """A roulette wheel on which each member's share is its rating."""
    return rng.choices(pool, [max(member["mu"], 0.01) for member in pool])[0]


def parents(pool: list[Member], options: LeaderboardOptions, rng: Random) -> list[Configuration]:
    if options.parents == "roulette":
        pair = [_spin(pool, rng), _spin(pool, rng)]
    else:
        top = sorted(pool, key=lambda member: -member["mu"])[: max(options.top, 1)]
        pair = rng.sample(top, 2) if len(top) > 1 else top * 2
    return [member["configuration"] for member in pair]


def offspring(
    pool: list[Member], space: Space, options: LeaderboardOptions, rng: Random, important: Sequence[str] = ()
) -> Iterator[Configuration]:
    """Without end. Until there are parents, all are random. `important` parameters take crossover's place (6.3.7)."""
    while True:
        if not pool or rng.random() < options.exploration:
            yield random_configuration(space, rng)
        elif important:
            yield reroll(space, _spin(pool, rng)["configuration"], important, rng)
        else:
            mother, father = parents(pool, options, rng)
            mutated = [name for name in space["parameters"] if rng.random() < options.mutation]
            yield reroll(space, crossover(space, mother, father, rng), mutated, rng)
