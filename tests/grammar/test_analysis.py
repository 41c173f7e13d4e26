from pysim.grammar.analysis import shortest_lengths
from pysim.grammar.readers import grammar_from_text


def test_lengths_that_keep_doubling_stay_small_numbers():
    text = "".join(f"A{n} -> A{n + 1} A{n + 1}\n" for n in range(100)) + "A100 -> 'a'\n"
    grammar = grammar_from_text(text, format="cfg")
    lengths = {grammar.symbols[s].name: n for s, n in shortest_lengths(grammar).items()}
    assert lengths["A50"] == 2**50
    assert lengths["A0"] == 10**18
