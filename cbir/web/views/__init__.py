"""A module for each page. Views parse, call the library and render."""
