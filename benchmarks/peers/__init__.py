"""whyword beside its peers on the same rows, one thread and one scorer: `python -m benchmarks.peers --data DIR`."""
