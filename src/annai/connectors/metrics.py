"""The figures that Prometheus collects. No label holds anything that a client chose."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from annai.agent.service import Taken

_CHANNELS = ("rest", "socketio", "websocket", "openai", "line")
_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30)


class Metrics:
    def __init__(self, connections: Callable[[], int]) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("annai_connections", "Open sockets and requests", registry=registry).set_function(connections)
        self.refusals = Counter("annai_refusals", "Messages that were not run", ["status"], registry=registry)
        self._turns = Counter("annai_turns", "Turns saved", ["channel", "outcome"], registry=registry)
        self._seconds = Histogram(
            "annai_turn_seconds", "To run and save a turn", buckets=_BUCKETS, registry=registry
        )

    def observe(self, taken: Taken) -> None:
        turn, message = taken.turn, taken.message
        channel = (
            "trigger" if message.trigger else message.channel if message.channel in _CHANNELS else "rest"
        )
        is_rejected = turn.understanding and turn.understanding.rejected
        self._turns.labels(
            channel, "failed" if turn.error else "fallback" if is_rejected else "understood"
        ).inc()
        self._seconds.observe(taken.seconds)
