"""Grammars whose categories have features, and how they become plain rules."""
