"""The pushdown core's automaton, run over bytes from a table by compiled kernels.

Importing anything here loads Numba.
"""
