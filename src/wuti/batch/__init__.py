"""Many pages in parallel."""

from wuti.batch.runner import Failure, attempt, run_batch, usable_cores, worker_count

__all__ = ["Failure", "attempt", "run_batch", "usable_cores", "worker_count"]
