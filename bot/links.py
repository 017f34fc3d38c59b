"""Signed links to job pages."""

from itsdangerous import Signer

from settings.server import Settings


def _signer(settings: Settings) -> Signer:
    assert settings.webhook_secret
    secret = settings.webhook_secret.get_secret_value()
    return Signer(secret, salt="job page", key_derivation="hmac", digest_method="sha256")


def job_key(settings: Settings, job_id: int) -> str:
    """The secret part of a job page's address."""
    return _signer(settings).get_signature(str(job_id)).decode()


def job_url(settings: Settings, job_id: int) -> str | None:
    """The signed address of a job's page, or None if the server has no public URL."""
    if not (settings.public_url and settings.webhook_secret):
        return None
    return f"{settings.public_url.rstrip('/')}/jobs/{job_id}?key={job_key(settings, job_id)}"
