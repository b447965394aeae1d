"""What words, text, the timeline, albums, choices, `check` and an upgrade cost, by every way in."""
