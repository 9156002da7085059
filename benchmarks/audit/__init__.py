"""Does the audit tell degenerate models from healthy ones? docs/audit.md has the result."""
