"""The GitHub App: its webhooks, what it publishes, its pages and its registration."""
