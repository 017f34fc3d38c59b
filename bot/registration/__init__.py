"""Registering the GitHub App, for `lemmabot setup`."""
