"""`--arch stream`: one column of the network, used again for every token."""
