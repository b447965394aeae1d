"""Search: an entropy window, then a rerank in numpy, over rows that are kept in memory."""
