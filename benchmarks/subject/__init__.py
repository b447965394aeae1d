"""Words and subject, beside the published model."""
