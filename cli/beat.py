"""`lemmabot beat`."""


def beat() -> None:
    """Schedule the sweeps, which recover lost work, and the periodic chores. Run one."""
    from server import logs, processes
    from settings.server import Settings

    settings = Settings.load()
    logs.configure(settings)
    processes.supervise(processes.beat_part(settings))
