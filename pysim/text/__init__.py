"""Users' files: reading, decoding and writing them."""
