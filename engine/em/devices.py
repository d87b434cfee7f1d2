"""The devices that a job spreads over, and the shapes that suit them."""

import os
from collections.abc import Callable
from functools import cache, partial, wraps
from itertools import count
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from engine.em.allocator import keep_freed_memory
from engine.threads import usable_cores

AXIS = "device"
SPLIT, WHOLE = PartitionSpec(AXIS), PartitionSpec()
# Each CPU device holds two W × T arrays of its own, so more than this costs memory and gains little.
MAX_CPU_DEVICES = 8
# The size of each array of a tile.
CORE_CACHE_FLOATS, SHARED_CACHE_FLOATS, GPU_FLOATS = 1 << 15, 1 << 19, 1 << 25
# LLVM would unroll a short row of topics and then vectorise across rows, at half the speed.
# XLA takes this option only from the environment.
XLA_FLAGS = "--xla_backend_extra_options=xla_cpu_disable_loop_unrolling"
CPU_OPTIONS = {
    # The first pass drops optimization barriers, which would undo the window's partial sums. The second, and
    # the scheduler, hand a tile's steps to other threads: several times slower than a core for each device.
    "xla_disable_hlo_passes": "cse_barrier_expander,cpu-parallel-task-assigner",
    "xla_cpu_enable_concurrency_optimized_scheduler": False,
    "xla_cpu_prefer_vector_width": 512,
}
# XLA lets 32 programs wait on a device. Launching one more blocks a thread of the pool that runs them, which
# on a CPU has only a thread for each device: a collective among the 32 then never gets all its participants.
MAX_WAITING_PROGRAMS = 16

_launches = count(1)


def configure(cache_dir: Path | None, training: bool, use_gpus: bool = True) -> None:
    """Set JAX up, before its first use: training gets every GPU or core, and serving one CPU device."""
    os.environ["XLA_FLAGS"] = f"{XLA_FLAGS} {os.environ.get('XLA_FLAGS', '').removeprefix(XLA_FLAGS)}"
    if training:
        keep_freed_memory()
        jax.config.update("jax_num_cpu_devices", min(usable_cores(), MAX_CPU_DEVICES))
    else:
        jax.config.update("jax_cpu_enable_async_dispatch", False)
    if not (training and use_gpus):
        jax.config.update("jax_platforms", "cpu")
    if cache_dir is not None:
        jax.config.update("jax_compilation_cache_dir", str(cache_dir))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


@cache
def mesh() -> Mesh:
    return Mesh(np.array(jax.local_devices()), (AXIS,))


def names() -> list[str]:
    """Each device's kind, such as `cpu` or a GPU's product name."""
    return [device.device_kind for device in mesh().devices.flat]


def sharding(spec: PartitionSpec) -> NamedSharding:
    return NamedSharding(mesh(), spec)


def put(arrays: Any, spec: PartitionSpec = WHOLE) -> Any:
    """The arrays on the devices: whole on each, or split along their first axis."""
    return jax.device_put(arrays, sharding(spec))


def first_rows(array: Array, count: int) -> list[np.ndarray]:
    """From an array [devices, rows, …], the first rows of each device. On a CPU this copies nothing."""
    return [np.asarray(array.addressable_data(device))[0, :count] for device in range(len(array))]


def kernel(**options: Any) -> Callable[[Callable], Any]:
    """`jax.jit` with the compiler options that suit the devices, which are known only at the first call.

    Programs run in order, so waiting for every `MAX_WAITING_PROGRAMS`th bounds how many are unfinished.
    """

    def decorate(function: Callable) -> Callable:
        @cache
        def compiled() -> Callable:
            return jax.jit(function, compiler_options=CPU_OPTIONS if on_cpu() else None, **options)

        @wraps(function)
        def launch(*given: Any, **named: Any) -> Any:
            result = compiled()(*given, **named)
            return result if next(_launches) % MAX_WAITING_PROGRAMS else jax.block_until_ready(result)

        return launch

    return decorate


def spread(function: Callable, specs: tuple[PartitionSpec, ...]) -> Callable:
    """The function run by each device on its own part of the arguments; results come back split."""
    return jax.shard_map(function, mesh=mesh(), in_specs=specs, out_specs=SPLIT, check_vma=False)


def by_rows(function: Callable, matrix: Array, *others: Array, first: Any = 0, end: Any = None) -> Any:
    """A function that treats each row by itself, run on as many rows at a time as stay in a core's cache.

    Only the results for the rows from `first` to `end` are sure to be filled in.
    """
    arrays, count = (matrix, *others), max(CORE_CACHE_FLOATS // matrix.shape[1], 1)
    if not on_cpu() or count >= len(matrix):
        return function(*arrays)

    def visit(number: Array, results: Any) -> Any:
        start = jnp.minimum(number * count, len(matrix) - count)
        found = function(*(lax.dynamic_slice_in_dim(each, start, count) for each in arrays))
        return jax.tree.map(
            partial(lax.dynamic_update_slice_in_dim, start_index=start, axis=0), results, found
        )

    empty = jax.tree.map(jnp.zeros_like, jax.eval_shape(function, *arrays))
    return lax.fori_loop(first // count, -(-(len(matrix) if end is None else end) // count), visit, empty)


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def tile_size(topics: int, reach: int, strip: int) -> int:
    """Tokens worked on at once: on a CPU what stays in a cache, on a GPU enough to fill it."""
    # With hundreds of topics no tile fits a core's own cache, and a long one wastes less on its margins.
    # Short strips keep short tiles, or a request of a few sentences would pay for a whole long one.
    cached = SHARED_CACHE_FLOATS if topics > 256 and strip > 1 << 10 else CORE_CACHE_FLOATS
    floats = cached if on_cpu() else GPU_FLOATS
    return min(power_of_two(max(floats // topics // 2 + 1, 4 * reach, 64)), strip)


def resident_tokens() -> int:
    """How many tokens may stay on the devices between passes; a larger corpus streams."""
    memory = jax.local_devices()[0].memory_stats()
    return memory["bytes_limit"] // 64 * mesh().size if memory else 1 << 23


def padded_shape(words: int, topics: int) -> tuple[int, int]:
    """The shape of Φ on a device: whole vectors of topics, and few sizes, so that programs are reused.

    There is always a spare row of zeros, which padding tokens point to.
    """
    width = round_up(topics, 16)
    step = max(power_of_two(words + 1) // 8, power_of_two((1 << 17) // width))
    return round_up(round_up(words + 1, step), mesh().size), width


def pad(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The array as float32, in the corner of zeros of this shape."""
    padded = np.zeros(shape, np.float32)
    padded[tuple(map(slice, array.shape))] = array
    return padded


def power_of_two(at_least: int) -> int:
    return 1 << max(at_least - 1, 0).bit_length()


def round_up(number: int, step: int) -> int:
    return -(-number // step) * step
