"""`--arch network`: Fanty's network to the letter, returning the whole parse forest."""
