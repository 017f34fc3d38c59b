"""Doing the queued work: proving pull requests, publishing, and housekeeping."""
