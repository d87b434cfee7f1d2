"""Regularizers that bring down the job that uses them."""

import os
import signal
import time

import jax


def killing(phi):
    os.kill(os.getpid(), signal.SIGKILL)


def growing(phi):
    held = b"x" * (7 << 28)
    time.sleep(120)
    return phi.sum() + len(held)


def oversized(phi):
    with jax.ensure_compile_time_eval():
        return phi.sum() + jax.numpy.ones((1 << 25, 1 << 25)).block_until_ready()[0, 0]
