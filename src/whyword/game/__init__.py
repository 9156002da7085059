"""The three-player game of Yu et al. 2019: its objective, policies and loop. It knows arrays, and no string."""
