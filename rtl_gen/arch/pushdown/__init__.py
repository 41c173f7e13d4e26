"""`--arch pushdown`: a flip-flop for each state of an automaton, and one stack."""
