"""What the bot tells GitHub: the commit, the review comments, the check and the summary."""
