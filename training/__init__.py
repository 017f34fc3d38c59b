"""Retraining the model from stored attempts."""
