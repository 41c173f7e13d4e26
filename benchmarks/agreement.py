"""The long form of the tests' random grammars: oracle, NLTK, model and simulated cores."""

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
