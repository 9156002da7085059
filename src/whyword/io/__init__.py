"""Files in and out: tables, benchmark layouts, the model folder and span formats."""
