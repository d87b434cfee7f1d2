"""The process through which a runner reaches the other workers of its job, by `jax.distributed`.

JAX joins a group only before its first use, never leaves it, and ends every member when one dies. A process
of its own spares the runner, which keeps its devices and its compiled programs.
"""

import os
import pickle
import socket
import sys
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from engine.processes import follow_parent

AXIS = "member"
# Time for the others to notice their job, and to import JAX.
JOINING_SECONDS = 30
# A member may wait long for a slower one. A dead one is found by its heartbeat instead.
XLA_FLAGS = f"--xla_cpu_collective_timeout_seconds={7 * 24 * 3600}"
# Arrays are padded to a multiple of this, or a smaller one to a power of two, so that few programs compile.
SIZE_STEP = 1 << 18


class Link:
    """Between a runner and this process. Unlike multiprocessing's pipes, it copies no large array."""

    def __init__(self, connection: socket.socket) -> None:
        self._reader, self._writer = connection.makefile("rb"), connection.makefile("wb")
        connection.close()

    def send(self, value: object) -> None:
        pickle.dump(value, self._writer, protocol=5)
        self._writer.flush()

    def receive(self) -> Any:
        return pickle.load(self._reader)

    def close(self) -> None:
        self._reader.close()
        with suppress(OSError):
            self._writer.close()


def main(runner: socket.socket, rank: int, size: int, coordinator: str, address: str, heartbeat: int) -> None:
    """Answer each operation and array that the runner sends with the result over all members."""
    follow_parent()
    # Gloo announces each connection there, in the middle of a log of JSON lines.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    _join(rank, size, coordinator, address, heartbeat)
    import jax
    from jax.sharding import NamedSharding, PartitionSpec

    mesh, split = jax.make_mesh((size,), (AXIS,)), PartitionSpec(AXIS)
    spread = partial(jax.shard_map, mesh=mesh, in_specs=split, out_specs=PartitionSpec())
    programs = {
        "sum": jax.jit(spread(partial(jax.lax.psum, axis_name=AXIS))),
        "max": jax.jit(spread(partial(jax.lax.pmax, axis_name=AXIS))),
    }

    def reduce(operation: str, array: np.ndarray) -> np.ndarray:
        step = min(1 << array.size.bit_length(), SIZE_STEP)
        padded = np.pad(array.ravel(), (0, step - array.size % step))
        everyones = jax.make_array_from_process_local_data(NamedSharding(mesh, split), padded)
        return np.asarray(programs[operation](everyones))[: array.size].reshape(array.shape)

    # The first operation connects the members, and does not wait for long.
    reduce("sum", np.zeros(1))
    link = Link(runner)
    with suppress(EOFError):
        while True:
            link.send(reduce(*link.receive()))
    jax.distributed.shutdown()


def _join(rank: int, size: int, coordinator: str, address: str, heartbeat: int) -> None:
    """Join the group, listening on this address alone. A member silent for `heartbeat` seconds is dead."""
    os.environ["XLA_FLAGS"] = XLA_FLAGS
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    import jax
    import jax.extend
    from jax._src import distributed, xla_bridge
    from jax._src.lib import _jax

    for name, value in {"platforms": "cpu", "num_cpu_devices": 1, "enable_x64": True}.items():
        jax.config.update(f"jax_{name}", value)
    jax.config.update("jax_enable_preemption_service", False)
    jax.distributed.initialize(
        coordinator,
        size,
        rank,
        cluster_detection_method="deactivate",
        coordinator_bind_address=coordinator,
        initialization_timeout=JOINING_SECONDS,
        heartbeat_timeout_seconds=heartbeat,
    )
    # JAX has no public way to choose Gloo's address, and would listen on whatever the host's name stands for.
    gloo = _jax.make_gloo_tcp_collectives(distributed.global_state.client, hostname=address)
    jax.extend.backend.register_backend_factory("cpu", partial(xla_bridge.make_cpu_client, gloo))
