"""BERT with 8-bit weights, for a CPU. No torch.

Rounding to 8 bits turns a difference in a number's last bit into one in a score's second digit. Libraries order their
sums by the batch, the processor and their version, so their answers would vary with all three. Here the order is fixed.
"""
