"""SAT proofs about a bundle's Verilog. `prove.py` is the way in.

1. `netlist`: Yosys gives AND gates and flip-flops, with no pass that trusts initial values.
2. `reference`: a chart parser gives the right response, as formulas over the token bits.
3. `host` drives the ports clock by clock on those formulas. It knows no internal name or latency.
4. `checker`: CaDiCaL looks for tokens that give a wrong response, or none. If a case is hard,
   `sweeping` first merges the gates that hardware and reference have in common.

Where a case is split by the expected status, the parts cover all requests, and each is simulated on
one of its own sentences before it is proved. `unbounded` has the proof for every length, whose
reference is a left-corner automaton, built from the rules as read.
"""
