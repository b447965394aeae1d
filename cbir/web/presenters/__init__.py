"""The library's values in the shapes and words that templates show."""
