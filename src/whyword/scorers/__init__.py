"""What gives each word's evidence, and predicts from quotes: n-grams, the frozen encoder and the networks. No torch."""
