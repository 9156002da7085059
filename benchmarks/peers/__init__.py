"""whyword beside its peers, on the same rows and with one scorer. docs/peers.md has the method."""
