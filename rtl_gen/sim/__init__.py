"""Simulators: running requests through a design, and the bench that verifies a bundle."""

SIMULATORS = ("amaranth", "icarus", "verilator")
