"""Fanty's network with competing match units, near misses and spare rules, as hardware."""
