"""One column of the network, and its schedule over pipeline stages."""
