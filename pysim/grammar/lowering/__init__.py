"""Rewriting a grammar into a cheaper one with the same non-empty sentences.

Every pass takes a grammar without empty rules and returns another. Symbols are added but never
renumbered, so any stage can be printed, parsed with, and compared with the user's grammar.
Each pass hands on `Symbol.origins` to the symbols that it adds or merges.
"""
