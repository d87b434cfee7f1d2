"""Programs on several devices."""

import os
import subprocess
import sys

# A slow program lets the launches run ahead of a collective. Unbounded, about every second round deadlocks.
BEHIND_A_COLLECTIVE = """
import jax, jax.numpy as jnp, numpy as np
from engine.em import devices

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 2)
slow = devices.kernel()(lambda x: jax.lax.fori_loop(0, 300, lambda _, x: jnp.sin(x), x))
gather = devices.kernel()(lambda x: jax.lax.with_sharding_constraint(0 * x, devices.sharding(devices.WHOLE)))
add_one = devices.kernel()(lambda x: x + 1)
for _ in range(20):
    results = [gather(slow(devices.put(np.ones(1 << 14), devices.SPLIT)))]
    for _ in range(60):
        results.append(add_one(results[-1]))
        assert sum(not result.is_ready() for result in results) < 24
    assert np.asarray(results[-1]).min() == 60
"""


def test_any_number_of_programs_may_follow_a_collective(pytestconfig):
    # As in a worker, XLA gets no more threads than devices.
    threads = {"PJRT_NPROC": "2"}
    command = [sys.executable, "-c", BEHIND_A_COLLECTIVE]
    subprocess.run(command, check=True, cwd=pytestconfig.rootpath, env=os.environ | threads, timeout=120)
