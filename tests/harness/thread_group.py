"""A group whose members are threads of the test's own process."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np

from engine.corpus.group import Group
from engine.errors import InputError


class ThreadGroup(Group):
    """One of several threads, which exchange copies of arrays whose NumPy kinds are among `kinds`."""

    def __init__(self, rank, barrier, posted, kinds):
        self.rank, self.size, self.barrier, self.posted = rank, barrier.parties, barrier, posted
        self.kinds = kinds

    def total(self, array):
        return np.sum([each["array"] for each in self.gather({"array": array})], axis=0)

    def gather(self, arrays):
        assert all(array.dtype.kind in self.kinds for array in arrays.values())
        self.posted[self.rank] = {name: array.copy() for name, array in arrays.items()}
        self.barrier.wait()
        gathered = [dict(self.posted[rank]) for rank in range(self.size)]
        self.barrier.wait()
        return gathered


def by_members(size, work, kinds="iu"):
    """What `work` gives each member of a group, or the message of the InputError that it raises."""
    barrier, posted = Barrier(size, timeout=60), {}

    def as_member(rank):
        try:
            return work(ThreadGroup(rank, barrier, posted, kinds))
        except InputError as error:
            return str(error)

    with ThreadPoolExecutor(size) as members:
        return list(members.map(as_member, range(size)))
