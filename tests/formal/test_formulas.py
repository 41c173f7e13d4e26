import itertools
import random

import pytest

from pysim.grammar.readers import grammar_from_text
from rtl_gen.formal import sweeping
from rtl_gen.formal.deadline import Deadline, LimitError
from rtl_gen.formal.graph import TRUE, LogicGraph, bits, constant
from rtl_gen.formal.reference import Reference
from rtl_gen.formal.solver import Solver
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

VARIABLES = 5
ALL_ROWS = (1 << (1 << VARIABLES)) - 1


def random_circuit(graph, seed):
    """Variables, and the truth table of each literal, worked out on integers."""
    rng = random.Random(seed)
    variables = graph.variables(VARIABLES)
    tables = {
        int(variable): sum((row >> n & 1) << row for row in range(1 << VARIABLES))
        for n, variable in enumerate(variables)
    }
    for _ in range(60):
        tables |= {literal ^ 1: table ^ ALL_ROWS for literal, table in tables.items()}
        a, b = rng.choices(list(tables), k=2)
        for literal, table in (
            (graph.both(a, b), tables[a] & tables[b]),
            (graph.differ(a, b), tables[a] ^ tables[b]),
        ):
            assert tables.setdefault(literal, table) == table
    return variables, tables


def truth_tables(graph, variables, literals):
    rows = [
        graph.evaluate(literals, variables[bits(constant(row, VARIABLES)) == 1]).tolist()
        for row in range(1 << VARIABLES)
    ]
    return [sum(bit << row for row, bit in enumerate(column)) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("seed", range(5))
def test_the_solver_agrees_with_truth_tables(seed):
    graph = LogicGraph()
    _, tables = random_circuit(graph, seed)
    solver = Solver(graph, Deadline(60))
    answers = set()
    for a, b in itertools.pairwise(random.Random(seed).sample(list(tables), len(tables))):
        solution = solver.satisfy([a, b])
        answers.add(solution is None)
        assert (solution is None) == (not tables[a] & tables[b])
        if solution is not None:
            assert graph.evaluate([a, b], solution).all()
    assert answers == {False, True}


@pytest.mark.parametrize("seed", range(5))
def test_sweeping_merges_exactly_the_equal_gates(seed):
    graph = LogicGraph()
    variables, tables = random_circuit(graph, seed)
    merged = sweeping.swept(graph, list(tables), Deadline(60))
    assert truth_tables(graph, variables, merged) == list(tables.values())
    assert len(set(merged)) == len(set(tables.values())) < len(tables)


@pytest.mark.parametrize("limit", [{"_LARGEST_DIAGRAM": 4}, {"_POOL_NODES": 16}])
def test_sweeping_keeps_every_function_when_diagrams_do_not_fit(monkeypatch, limit):
    monkeypatch.setattr(sweeping, *limit.popitem())
    graph = LogicGraph()
    variables, tables = random_circuit(graph, 0)
    merged = sweeping.swept(graph, list(tables), Deadline(60))
    assert truth_tables(graph, variables, merged) == list(tables.values())
    assert len(set(merged)) > len(set(tables.values()))


def test_a_hard_formula_ends_at_the_deadline():
    graph = LogicGraph()
    pigeons = [graph.variables(40) for _ in range(41)]
    rules = [graph.any(holes) for holes in pigeons]
    for one, other in itertools.combinations(pigeons, 2):
        rules += [graph.both(a, b) ^ 1 for a, b in zip(one, other, strict=True)]
    with pytest.raises(LimitError, match="out of time"):
        Solver(graph, Deadline(1)).satisfy(rules)


@pytest.mark.parametrize("seed", range(60))
def test_the_reference_agrees_with_the_oracle(seed):
    text, rng = random_grammar(seed), random.Random(seed)
    grammar, oracle, graph = grammar_from_text(text, "cfg"), Oracle(text), LogicGraph()
    reference = Reference(grammar, graph, Deadline(60))
    assert reference.accepts_empty == oracle.accepts([])
    for words in filter(None, random_sentences(text, seed)):
        choices = [[word, rng.choice([word, *oracle.words])] for word in words]
        sentence = [[constant(grammar.alphabet.numbers[w], 8) for w in at] for at in choices]
        assert reference.accepts(sentence) == oracle.accepts(choices)
        used = {
            (grammar.symbols[symbol].name, start, end - start)
            for (start, end), cell in reference.forest(sentence).items()
            for symbol in grammar.nonterminals
            if cell.get(symbol) == TRUE
        }
        assert used == oracle.spans(choices)
