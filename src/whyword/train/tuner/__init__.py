"""What rows that the scorers have not seen settle: weights, ranking, size and calibration."""
