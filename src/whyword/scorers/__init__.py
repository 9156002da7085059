"""The n-grams, the frozen encoder and the networks. Each rates words and answers from chosen ones. No torch."""
