"""`--arch folded`: one cell of match units, used again for every split, with the chart in RAM."""
