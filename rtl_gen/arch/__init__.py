"""Hardware for context-free grammars: a folder for each architecture, and their registry."""
