"""Reads a growing log on two executors on loopback, and compares the rows with those of one process."""

import os
import subprocess
import sys
import tempfile
from datetime import datetime, timezone
from pathlib import Path

import pyarrow
from pyspark.sql import SparkSession
from pyspark.sql.functions import col

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "python"))
import cborseek_spark  # noqa: E402

APPEND = """
import { createWriter } from 'cborseek';
import { typedRecord } from './test/query/typed-records.mjs';

const [file, count] = process.argv.slice(1);
const rotate = { items: 3000, keep: 5, compress: true };
const writer = createWriter(file, { mode: 'append', rotate, summarize: ['n'] });
for (let n = 0; n < Number(count); n++) writer.write(typedRecord(writer.length));
await writer.closeAsync();
"""


def node(*arguments):
    return subprocess.check_output(["node", *arguments], cwd=ROOT)


def start_spark():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    os.environ.setdefault("SPARK_HOME", os.path.dirname(sys.modules["pyspark"].__file__))
    return (
        # A master and two workers, each of which starts an executor in a JVM of its own.
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.scheduler.minRegisteredResourcesRatio", "1")
        .config("spark.scheduler.maxRegisteredResourcesWaitingTime", "300s")
        .getOrCreate()
    )


def shown(table):
    """As text, in which NaN equals itself and -0.0 is not 0.0."""
    return repr(table.to_pylist())


def check(spark, log):
    node("--input-type=module", "--eval", APPEND, log, "20000")
    alone = pyarrow.ipc.open_stream(node("dist/bundle/cli.js", "query", log, "--format", "arrow")).read_all()
    cborseek_spark.register(spark)
    frame = spark.read.format("cborseek").option("shards", 7).load(log)
    # What is written after the frame was made must not move its shards.
    node("--input-type=module", "--eval", APPEND, log, "500")

    rows = frame.toArrow()
    assert shown(rows) == shown(alone.cast(rows.schema)), "the rows differ"
    # The parent of a task's Python is its executor's daemon.
    executors = set(frame.select("n").rdd.map(lambda _: os.getppid()).collect())
    assert len(executors) == 2, f"{len(executors)} executors gave rows"

    copy = spark.createDataFrame(rows)
    noon = datetime(2025, 1, 1, 3, tzinfo=timezone.utc)
    filters = [col("real") > 1, col("real") == 0, col("text").startswith("é") & (col("n") < 9000), col("at") >= noon, col("nested.flag") == True]  # noqa: E712
    for condition in filters:
        found, expected = (sorted(one.where(condition).select("n").toArrow()["n"].to_pylist()) for one in (frame, copy))
        assert expected and found == expected, f"{condition} gives other rows"

    # Spark keeps one reader for a DataFrame, so no query may leave its filter there.
    numbers = rows["n"].to_pylist()
    low, high = min(numbers) + 100, max(numbers) - 50
    assert frame.where(col("n") < low).count() == 100, "a filter gives another count"
    assert frame.count() == len(rows), "a filter has stayed for the next query"
    assert frame.where(col("n") < low).union(frame.where(col("n") > high)).count() == 150, "a union gives another count"
    frame.createOrReplaceTempView("events")
    above = spark.sql(f"SELECT n FROM events WHERE n > (SELECT max(n) FROM events WHERE n < {low})")
    assert above.count() == len(rows) - 100, "a subquery gives another count"

    other = os.path.join(os.path.dirname(log), "an other.cbor")
    node("--input-type=module", "--eval", APPEND, other, "10")
    assert spark.read.format("cborseek").load(Path(other).as_uri()).count() == 10, "a file: URL is not read"
    assert spark.read.format("cborseek").load([other, log]).count() == len(rows) + 510, "a list of paths is not read"

    given = spark.read.format("cborseek").schema("n int, text string").load(log)
    assert given.count() == len(rows) + 500, "a new frame lacks the new records"
    print(f"Spark {spark.version}: {len(rows)} rows on {len(executors)} executors, and {len(filters)} filters, are those of one process")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, start_spark() as session:
        check(session, os.path.join(folder, "events.cbor"))
