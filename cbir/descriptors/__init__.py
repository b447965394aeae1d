"""Picture in, array out."""
