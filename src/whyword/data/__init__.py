"""Check the input to training, and work out what its labels mean. Tables and Python values share this code."""
