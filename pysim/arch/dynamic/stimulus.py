"""Test requests for a core with spare rules."""

from __future__ import annotations

import random

from pysim.arch.dynamic.gaps import Roles
from pysim.arch.dynamic.model import CoreModel
from pysim.arch.dynamic.templates import NO_SYMBOL, Command, command, write_command
from pysim.grammar.model import Grammar
from pysim.wire.protocol import Beat, Kind, Request, Status, status_of


def with_commands(
    requests: list[Request], grammar: Grammar, model: CoreModel, seed: int
) -> list[Request]:
    """`requests` among commands, good and bad. `model` is left in whatever state they put it.

    A bench replays the requests before the first command in any order, so none of those may teach.
    """
    count = len(model.templates.productions)
    rng, roles = random.Random(seed), Roles(grammar)
    numbers = [*range(len(grammar.symbols) + 1), NO_SYMBOL]

    def choices() -> list[Request]:
        sons = rng.choices(roles.children or numbers, k=rng.choice([1, 2, 2]))
        write = write_command((rng.choice(roles.parents), tuple(sons)))
        return [
            write,
            write,
            command(Command.READ),
            command(Command.CLEAR, rng.randrange(count + 1)),
            command(Command.CLEAR_ALL),
            command(Command.LEARN, rng.choice([0, 1, 1, 1, 2])),
            command(Command.WRITE, *rng.choices(numbers, k=3)),
            rng.choice([write[:-1], [*write, *write], [Beat(0), *write], [*write[:-1], Beat(0)]]),
            [Beat(rng.randrange(8), Kind.COMMAND) for _ in write],
        ]

    model.respond(command(Command.LEARN, 0))
    opening, rest = requests[: len(requests) // 3], requests[len(requests) // 3 :]
    teaching = [r for r in opening if status_of(model.respond(r)) is Status.NEAR_MISS]
    mixed = [*(r for r in opening if r not in teaching), command(Command.READ), *teaching]
    for request in rest:
        mixed += [rng.choice(choices()), request] if rng.random() < 0.5 else [request]
    return mixed
