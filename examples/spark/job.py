"""Reads a cborseek log into a Spark DataFrame, with one shard for each task.

    spark-submit examples/spark/job.py LOG

Every executor needs Node, and must see this folder and the log at the driver's paths.
"""

import json
import os
import subprocess
import sys

from pyspark.sql import SparkSession, functions

TASK = os.path.join(os.path.dirname(os.path.abspath(__file__)), "task.mjs")


def read_log(spark, files, schema, shards=None, **query):
    """The rows of a query: `where`, `select`, `timeUnit`. A time is {"$date": RFC 3339 text}."""
    command = [os.environ.get("NODE", "node"), TASK]

    def ask(request):
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        ) as node:
            with node.stdin:
                json.dump(request, node.stdin)
            yield from node.stdout
        # Rows that ended early must fail the task, and not pass for a short shard.
        if node.returncode != 0:
            raise subprocess.CalledProcessError(node.returncode, command)

    files = os.path.abspath(files)
    shards = shards or spark.sparkContext.defaultParallelism
    # All tasks, and their retries, must divide the same range, though the log grows.
    [positions] = map(json.loads, ask({"files": files}))
    threads = int(spark.conf.get("spark.task.cpus", "1"))
    query = {**positions, "threads": threads, **query}

    lines = spark.sparkContext.parallelize(range(shards), shards).flatMap(
        lambda k: ask({"files": files, "query": {**query, "shard": [k, shards]}})
    )
    # Without a schema, Spark would run the whole query once more to infer it.
    return spark.read.json(lines, schema=schema, mode="FAILFAST")


if __name__ == "__main__":
    spark = SparkSession.builder.appName("cborseek").getOrCreate()
    errors = read_log(
        spark,
        sys.argv[1],
        "service string, ms double",
        where={"level": "error"},
        select={"service": "service", "ms": "http.ms"},
    )
    errors.groupBy("service").agg(functions.count("*"), functions.max("ms")).show()
