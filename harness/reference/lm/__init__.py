"""Language models: the transformer, its training, and the scorer that every model faces."""
