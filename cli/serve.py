"""`lemmabot serve`."""


def serve() -> None:
    """Run the web app, a worker and the scheduler on this machine, with no broker to install."""
    from server import processes
    from settings.server import Settings
    from store.tables import Queue

    ctx = processes.open_context(Settings.load())
    processes.supervise(
        {
            **processes.web_part(ctx),
            **processes.worker_parts(ctx, [Queue.QUICK, Queue.SEARCH]),
            **processes.beat_part(ctx.settings),
        }
    )
