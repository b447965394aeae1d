"""Indexing: walk, compare with what is stored, describe, commit.

This file imports nothing, since every worker process loads it on its way to `describe`.
"""
