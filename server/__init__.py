"""The processes behind `serve`, `web`, `worker` and `beat`, and their log."""
