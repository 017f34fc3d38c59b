"""`lemmabot web`."""


def web() -> None:
    """Take GitHub's webhooks, and serve the pages and metrics."""
    from server import processes
    from settings.server import Settings

    processes.supervise(processes.web_part(processes.open_context(Settings.load())))
