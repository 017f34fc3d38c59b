"""`lemmabot web`."""


def web() -> None:
    """Take GitHub's webhooks, and serve the pages and metrics."""
    from store.settings import Settings
    from worker import processes

    processes.supervise(processes.web_part(processes.open_context(Settings.load())))
