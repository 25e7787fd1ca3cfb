"""Runs job.py's reader on two executors on loopback, and compares it with one process.

    python examples/spark/check.py    # after `npm ci`; it needs pyspark and Java
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession, functions

from job import read_log

ROOT = Path(__file__).resolve().parents[2]
EVENTS = 200_000
SHARDS = 7
WHERE = {"http.ms": {"$gte": 100}, "ts": {"$gte": {"$date": "2025-01-01T00:30:00Z"}}}

APPEND = """
import { createWriter } from 'cborseek';
import { event } from './bench/events.mjs';

const [file, count] = process.argv.slice(1);
const rotate = { items: 30_000, keep: 5, compress: true };
const writer = createWriter(file, { mode: 'append', rotate, summarize: ['ts'] });
for (let n = 0; n < Number(count); n++) writer.write(event(writer.length));
await writer.closeAsync();
"""


def node(*arguments):
    return subprocess.check_output(["node", *arguments], cwd=ROOT, encoding="utf-8")


def append(log, count):
    node("--input-type=module", "--eval", APPEND, log, str(count))


def query_alone(log, *flags):
    printed = node("dist/bundle/cli.js", "query", log, "--where", json.dumps(WHERE), *flags)
    return [json.loads(line) for line in printed.splitlines()]


def start_spark():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    os.environ.setdefault("SPARK_HOME", os.path.dirname(sys.modules["pyspark"].__file__))
    return (
        # A master and two workers, each of which starts an executor in a JVM of its own.
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.scheduler.minRegisteredResourcesRatio", "1")
        .config("spark.scheduler.maxRegisteredResourcesWaitingTime", "300s")
        .getOrCreate()
    )


def check(spark, log):
    append(log, EVENTS)
    rows = query_alone(log, "--select", "ts,service,ms=http.ms")
    groups = query_alone(log, "--group-by", "service", "--agg", "count,slowest=max:http.ms")

    select = {"ts": "ts", "service": "service", "ms": "http.ms"}
    schema = "ts long, service string, ms double"
    frame = read_log(spark, log, schema, SHARDS, where=WHERE, select=select)
    # What is written after the frame was made must not move its shards.
    append(log, 5_000)

    # The parent of a task's Python is its executor's daemon.
    tagged = frame.rdd.map(lambda row: (os.getppid(), row.asDict())).collect()
    executors = {executor for executor, _ in tagged}
    assert len(executors) == 2, f"{len(executors)} executors gave rows"
    assert rows and [row for _, row in tagged] == rows, "the rows differ"

    figures = functions.count("*").alias("count"), functions.max("ms").alias("slowest")
    grouped = frame.groupBy("service").agg(*figures).orderBy("service").collect()
    assert [row.asDict() for row in grouped] == groups, "the groups differ"

    print(
        f"Spark {spark.version}: {len(rows)} rows and {len(groups)} groups, from {SHARDS} shards"
        f" on {len(executors)} executors, are those of one process"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, start_spark() as session:
        check(session, os.path.join(folder, "events.cbor"))
