"""What the API returns for a grammar: results, traces and what was learned."""
