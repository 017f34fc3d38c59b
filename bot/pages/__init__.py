"""The job page, the operator's page and the metrics, with the templates of every page."""
