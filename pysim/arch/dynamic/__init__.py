"""The rest of Fanty's network: one parse, near misses and learning (sections 3 to 5).

`settings` chooses the dynamics, `circuit` wires the match units, `settling` runs them, and
`reading` turns the units that are on into a tree. `recruiting` has the units that learn, `gaps`
their inputs, and `learning` runs them; `templates` models the spare rules on a chip.
"""
