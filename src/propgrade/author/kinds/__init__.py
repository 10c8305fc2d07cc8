"""One class for each kind of exercise or question. No other code asks which kind it has."""
