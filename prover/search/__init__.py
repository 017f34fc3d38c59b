"""Hierarchical proof search on an AND/OR tree."""
