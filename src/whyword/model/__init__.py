"""A trained model at work: its questions, its decisions and their review. No torch."""
