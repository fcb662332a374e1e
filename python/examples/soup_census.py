"""Search many seeded soups on a Dask cluster.

python python/examples/soup_census.py --soups 100000 --seed k_dask [--scheduler ADDRESS]
"""

from __future__ import annotations

import argparse

from distributed import Client, LocalCluster, as_completed
from macrolife import Search

# About a second's work, so that sending the totals back costs little.
BATCH = 5000


def search(soups: range, seed: str) -> Search:
    """Count what these soups leave. The cluster has a worker for each core, so this takes one thread."""
    part = Search(seed, threads=1)
    part.run(soups)
    return part


def search_on(client: Client, soups: int, seed: str, batch: int = BATCH) -> Search:
    """Share the soups from 0 to `soups` among the cluster's workers, and add up their totals as they come."""
    batches = [range(start, min(start + batch, soups)) for start in range(0, soups, batch)]
    totals = Search(seed)
    for _, part in as_completed(client.map(search, batches, seed=seed), with_results=True):
        totals.merge(part)
    return totals


def local_client(workers: int) -> Client:
    """Start workers on this machine, reachable from nowhere else."""
    return Client(LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soups", type=int, default=100_000)
    parser.add_argument("--seed", default="k_dask", help="what the seed of each soup starts with")
    parser.add_argument("--workers", type=int, default=2, help="the size of the local cluster")
    parser.add_argument("--scheduler", help="the address of a cluster to use instead")
    arguments = parser.parse_args()
    with Client(arguments.scheduler) if arguments.scheduler else local_client(arguments.workers) as client:
        totals = search_on(client, arguments.soups, arguments.seed)
    for found in totals.objects:
        print(f"{found.count:>11,} {found.name or found.apgcode}, first in {found.samples[0]}")
    for soup in totals.unsettled:
        print(f"{soup.seed} does not settle: {soup.kind}")


if __name__ == "__main__":
    main()
