"""Sending the stored webhooks. Each receiver has a thread of its own, so a dead one delays nothing else."""

import threading
from datetime import UTC, datetime

import httpx
import structlog
from standardwebhooks import Webhook

from store import webhooks
from store.settings import settings
from store.tables.webhooks import DeliveryRow

POLL_SECONDS, TIMEOUT_SECONDS = 0.5, 10

log = structlog.get_logger()


def start_delivering(stopping: threading.Event) -> None:
    """Start a thread for each receiver, which sends its messages until `stopping` is set."""
    for receiver, url in webhooks.receivers().items():
        threading.Thread(target=_keep_delivering, args=(receiver, url, stopping), daemon=True).start()


def may_use_proxy(url: str) -> bool:
    """A proxy that the environment names cannot reach this machine."""
    return httpx.URL(url).host not in ("localhost", "127.0.0.1", "::1")


def _keep_delivering(receiver: str, url: str, stopping: threading.Event) -> None:
    with httpx.Client(timeout=TIMEOUT_SECONDS, trust_env=may_use_proxy(url)) as http:
        while not stopping.wait(POLL_SECONDS):
            try:
                while not stopping.is_set() and (delivery := webhooks.claim(receiver)):
                    failure = _send(http, url, delivery)
                    webhooks.settle(delivery, was_taken=failure is None)
                    if failure:
                        host = httpx.URL(url).host
                        log.warning("webhook not taken", host=host, cause=failure, attempts=delivery.attempts)
            except Exception:
                log.warning("cannot send webhooks just now", exc_info=True)


def _send(http: httpx.Client, url: str, delivery: DeliveryRow) -> str | None:
    """Why the receiver did not take the message, if it did not. Its answer's body is never read."""
    secret, now = settings().webhook_secret, datetime.now(UTC)
    assert secret
    headers = {
        "content-type": "application/json",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret.get_secret_value()).sign(delivery.id, now, delivery.body),
    }
    try:
        with http.stream("POST", url, content=delivery.body, headers=headers) as answer:
            return None if answer.is_success else f"status {answer.status_code}"
    except httpx.HTTPError as error:
        return type(error).__name__
