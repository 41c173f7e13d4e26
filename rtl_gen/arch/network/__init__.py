"""`--arch network`: every unit of Fanty's network."""
