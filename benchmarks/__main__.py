from threadpoolctl import threadpool_limits

from benchmarks import models, regions

with threadpool_limits(1):
    print("Processor time, on one thread each. The ratio is the peer's time over ours.")
    for benchmark in regions, models:
        for row in benchmark.measure():
            ratio = row["peer_s"] / row["ours_s"]
            outcome = "meets" if ratio >= row["target"] else "MISSES"
            print(
                f"{row['job']}: {row['ours_s'] * 1000:.1f} ms, {row['peer']} {row['peer_s'] * 1000:.0f} ms\n"
                f"    {ratio:.1f}x, {outcome} {row['target']}x; {row['note']}"
            )
