"""From each word's evidence to a rationale: ranking, units and the exact search. No torch."""
