"""`lemmabot beat`."""


def beat() -> None:
    """Schedule the sweeps, which recover lost work, and the periodic chores. Run one."""
    from store.settings import Settings
    from worker import logs, processes

    settings = Settings.load()
    logs.configure(settings)
    processes.supervise(processes.beat_part(settings))
