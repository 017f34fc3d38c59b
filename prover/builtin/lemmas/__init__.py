"""Conjectures about recursive functions and folds, tested and then proposed as helper theorems."""
