"""The ordinary n-gram models that the proposals are measured against."""
