"""The model of `--arch pushdown`: an automaton with a stack of limited depth."""
