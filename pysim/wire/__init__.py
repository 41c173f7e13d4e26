"""What travels to and from a core: beats, requests and serial frames."""
