"""Metrics, and the checks that say when not to trust a model."""
