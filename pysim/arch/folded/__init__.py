"""The `folded` architecture's plan: what its one cell computes, in what order, and what it says."""
