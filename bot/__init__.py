"""All that is said to or heard from GitHub, and the web pages."""
