"""Health, readiness and Prometheus metrics over HTTP.

Every label comes from a fixed set, and a failed check shows only its name, so nothing served here
says who asked for what.
"""

import asyncio
import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from http import HTTPStatus
from http.server import ThreadingHTTPServer
from typing import Any

from prometheus_client import Counter, Gauge, Histogram, MetricsHandler

from stega_core.errors import InvalidInput, RevealError

log = logging.getLogger(__name__)

UPDATES = Counter("stega_updates", "Updates received from Telegram.")
RETRIES = Counter("stega_retries", "Calls tried again after a failure.", ["service"])
WAITING = Gauge("stega_requests_waiting", "Accepted requests whose work has not begun.")
_RUNNING = Gauge("stega_jobs_running", "Jobs that the model is working on.", ["kind"])
_JOBS = Counter("stega_jobs", "Finished jobs.", ["kind", "outcome"])
_SECONDS = Histogram(
    "stega_job_seconds",
    "How long the model worked on a job.",
    ["kind"],
    buckets=(0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300, 600),
)

_STALLED_SECONDS = 30


@contextmanager
def job(kind: str) -> Iterator[None]:
    """Count and time a piece of model work. "Refused" is the input's fault, "failed" is ours."""
    outcome = "failed"
    try:
        with _RUNNING.labels(kind).track_inprogress(), _SECONDS.labels(kind).time():
            yield
        outcome = "done"
    except (InvalidInput, RevealError):
        outcome = "refused"
        raise
    except CancelledError:
        outcome = "cancelled"
        raise
    finally:
        _JOBS.labels(kind, outcome).inc()


class Monitor:
    """What a process says of itself. It is healthy from the start, and ready once it says so."""

    def __init__(self) -> None:
        self._checks: dict[str, Callable[[], object]] = {"started": lambda: False}
        self._draining = False
        self._last_pulse: float | None = None

    def ready_when(self, **checks: Callable[[], object]) -> None:
        """Start-up is over. Each check runs on a server thread, and fails if false or raising."""
        self._checks = checks

    def draining(self) -> None:
        self._draining = True

    async def pulse(self) -> None:
        """Run on the event loop, so that a loop which is stuck shows as ill health."""
        try:
            while True:
                self._last_pulse = time.monotonic()
                await asyncio.sleep(1)
        finally:
            self._last_pulse = None

    def health_faults(self) -> list[str]:
        pulse = self._last_pulse
        stalled = pulse is not None and time.monotonic() - pulse > _STALLED_SECONDS
        return ["event loop"] if stalled else []

    def readiness_faults(self) -> list[str]:
        if self._draining:
            return ["draining"]
        failed = [name for name, check in self._checks.items() if not _passes(check)]
        return self.health_faults() + failed


def _passes(check: Callable[[], object]) -> bool:
    try:
        return bool(check())
    except Exception:  # Its message may hold a database's address, and must not be served.
        return False


@contextmanager
def serve(host: str, port: int) -> Iterator[Monitor]:
    """Answer /healthz, /readyz and /metrics for as long as the block runs. Port 0 is off."""
    monitor = Monitor()
    server = _listen(host, port, monitor) if port else None
    try:
        yield monitor
    finally:
        if server:
            server.shutdown()
            server.server_close()


def _listen(host: str, port: int, monitor: Monitor) -> "_HealthServer | None":
    try:
        server = _HealthServer(host, port, monitor)
    except OSError as error:
        # Two instances on one machine meet at the default port, and chat matters more.
        log.warning(
            "No health checks or metrics: can't listen on %s port %d (%s). "
            "Give this process its own STEGA_MONITOR_PORT.",
            host,
            port,
            error.strerror,
        )
        return None
    threading.Thread(target=server.serve_forever, args=(0.2,), daemon=True).start()
    log.info("Health checks and metrics are on %s port %d", host, port)
    return server


class _HealthServer(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, monitor: Monitor) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.monitor = monitor
        super().__init__((host, port), _HealthHandler)

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.debug("A monitoring request failed", exc_info=True)


class _HealthHandler(MetricsHandler):
    server: _HealthServer
    timeout = 10

    def do_GET(self) -> None:
        match self.path.partition("?")[0]:
            case "/metrics":
                super().do_GET()
            case "/healthz":
                self._report(self.server.monitor.health_faults())
            case "/readyz":
                self._report(self.server.monitor.readiness_faults())
            case _:
                self.send_error(HTTPStatus.NOT_FOUND)

    def _report(self, faults: list[str]) -> None:
        body = f"failing: {', '.join(faults)}\n" if faults else "ok\n"
        self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if faults else HTTPStatus.OK)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(body.encode())
