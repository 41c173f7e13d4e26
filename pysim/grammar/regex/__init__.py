"""Regular expressions as Python means them: their parts, and rules that match the same."""
