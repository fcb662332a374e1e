"""Take the census of many seeded soups on a Dask cluster.

python python/examples/soup_census.py --soups 5000 [--scheduler ADDRESS]
"""

from __future__ import annotations

import argparse
from collections import Counter

import macrolife
from distributed import Client, LocalCluster

BATCH = 100


def census(seeds: range) -> Counter[str]:
    """Count the objects that the 16x16 soups with these seeds settle into."""
    totals: Counter[str] = Counter()
    for seed in seeds:
        try:
            objects = macrolife.Pattern.soup(16, 16, seed=seed, threads=1).census().objects
        except ValueError:
            totals["soups that never settle"] += 1
            continue
        totals.update({found.name or str(found.apgcode): found.count for found in objects})
    return totals


def census_on(client: Client, soups: int) -> Counter[str]:
    """Share the seeds from 0 to `soups` among the cluster's workers."""
    batches = [range(start, min(start + BATCH, soups)) for start in range(0, soups, BATCH)]
    counts: list[Counter[str]] = client.gather(client.map(census, batches))
    return sum(counts, Counter())


def local_client(workers: int) -> Client:
    """Start workers on this machine, reachable from nowhere else."""
    return Client(LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soups", type=int, default=5000)
    parser.add_argument("--workers", type=int, default=2, help="the size of the local cluster")
    parser.add_argument("--scheduler", help="the address of a cluster to use instead")
    arguments = parser.parse_args()
    with Client(arguments.scheduler) if arguments.scheduler else local_client(arguments.workers) as client:
        totals = census_on(client, arguments.soups)
    for name, count in totals.most_common():
        print(f"{count:>9,} {name}")


if __name__ == "__main__":
    main()
