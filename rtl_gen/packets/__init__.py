"""Parsers on a packet bus: `--width`, `--filter`, `--offset` and `--delimiter`."""
