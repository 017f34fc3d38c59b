"""From a changed checkout to its verdicts. Workers and `lemmabot review` both run this."""
