"""Fanty's parsing network and its golden models."""
