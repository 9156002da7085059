"""From a caller's rows to a trained model. Start with fit.py."""
