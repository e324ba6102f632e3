"""Runs a Ray cluster of one-core nodes on the loopback, by orders on standard input."""

import os
import sys

import psutil
from ray.cluster_utils import Cluster

from wordweave.jobs.cluster import private_ray

with private_ray():
    small = {"object_store_memory": int(os.environ.get("STORE_BYTES", 2e8))}
    cluster = Cluster(enable_token_auth=False)
    nodes = [cluster.add_node(num_cpus=1, include_dashboard=False, **small)]
    print(cluster.address, flush=True)
    try:
        for line in sys.stdin:
            order, *path = line.split()
            if order == "add":  # a path puts other code in front of the node's own
                os.environ["PYTHONPATH"] = os.pathsep.join([*path, *sys.path[1:]])
                nodes.append(cluster.add_node(num_cpus=1, **small))
            else:
                raylet = psutil.Process(nodes[-1].all_processes["raylet"][0].process.pid)
                for process in (*raylet.children(recursive=True), raylet):
                    process.kill()
                cluster.remove_node(nodes.pop(), allow_graceful=False)
            print("done", flush=True)
    finally:
        cluster.shutdown()
