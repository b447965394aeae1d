"""Is this the same picture? Alignment, and the evidence of the pixels."""
