"""Another model, whose decisions a whyword model learns to give with quotes."""
