"""Finite automata, and how to make them small."""
