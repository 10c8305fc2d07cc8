"""Hidden properties, known mistakes and right variations, one module per assignment."""
