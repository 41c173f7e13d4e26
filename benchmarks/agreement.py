"""The long form of the tests' random grammars: oracle, NLTK, model and simulated cores.

The grammars are seeded, and have long, empty, unit and cyclic rules. The oracle is a parser in the
tests that shares no code with the product. For the network, the spans and the number of parses are
compared as well as the verdict. Any difference stops the run.
"""

from __future__ import annotations

from benchmarks.measure import print_table
from tests.arch.support import check_cores, check_models

GRAMMARS = 200


def main() -> None:
    checks = {"NLTK and the network's model": check_models, "The simulated cores": check_cores}
    rows = ([name, GRAMMARS, sum(map(check, range(GRAMMARS)))] for name, check in checks.items())
    print_table("Agreement with the oracle", ["Checked", "Grammars", "Sentences alike"], rows)


if __name__ == "__main__":
    main()
