"""A Spark data source for cborseek logs. Rows cross as Arrow, so every value keeps its type.

    import cborseek_spark
    cborseek_spark.register(spark)
    events = spark.read.format("cborseek").load("/logs/events.cbor")

Options: `select` and `where` as the command takes them, `types` as its --schema in JSON, `timeUnit`,
`timeZone`, `shards`, `threads`, and `node`. Every executor needs Node, and must see this package and the
log at the driver's paths. It needs Spark 4.1 and pyarrow.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request

import pyarrow
from pyspark import cloudpickle
from pyspark.sql import datasource, types
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

COMMAND = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "dist", "bundle", "cli.js")
# It has finished, but skipped something such as the unfinished last record of a live log.
SKIPPED = 3
SPARK_TYPES = {
    types.BooleanType: "boolean",
    types.ByteType: "int8",
    types.ShortType: "int16",
    types.IntegerType: "int32",
    types.LongType: "int64",
    types.FloatType: "float32",
    types.DoubleType: "float64",
    types.TimestampType: "timestamp",
    types.StringType: "text",
    types.BinaryType: "bytes",
}
# Spark has no unsigned integers, and would round nanoseconds, which therefore come as their count.
WIDER = {
    "uint8": pyarrow.int16(),
    "uint16": pyarrow.int32(),
    "uint32": pyarrow.int64(),
    "uint64": pyarrow.decimal128(20, 0),
    "timestamp[ns, tz=UTC]": pyarrow.int64(),
}


def register(spark):
    """Makes `spark.read.format("cborseek")` work in this session."""
    # Executors then need not import this module.
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    spark.dataSource.register(CborseekSource)


def type_from_spark(given):
    if isinstance(given, types.StructType):
        return {field.name: type_from_spark(field.dataType) for field in given}
    if isinstance(given, types.ArrayType):
        return [type_from_spark(given.elementType)]
    if isinstance(given, types.DecimalType):
        return f"decimal({given.precision},{given.scale})"
    if type(given) not in SPARK_TYPES:
        raise ValueError(f"cborseek has no column of type {given.simpleString()}")
    return SPARK_TYPES[type(given)]


def type_for_spark(given):
    if pyarrow.types.is_struct(given):
        return pyarrow.struct([(field.name, type_for_spark(field.type)) for field in given])
    if pyarrow.types.is_list(given):
        return pyarrow.list_(type_for_spark(given.value_type))
    return WIDER.get(str(given), given)


def pointer(key):
    return "/" + key.replace("~", "~0").replace("/", "~1")


def location(path):
    """As the command takes it on any executor. Spark writes a local file as file:/a or file:///a."""
    local = re.sub(r"^file:(//(localhost)?)?(?=/)", "", path)
    if local != path:
        return urllib.request.url2pathname(local)
    return re.sub(r"^s3a:", "s3:", path) if re.match(r"(https?|s3a?)://", path) else os.path.abspath(path)


class Query:
    """Runs the command on a range of positions that is fixed when it is made, though the log grows."""

    def __init__(self, options):
        paths = json.loads(options["paths"]) if "paths" in options else [options["path"]]
        self.command = [options.get("node", "node"), COMMAND, "query", *map(location, paths)]
        self.command += ["--threads", options.get("threads", "1")]
        self.select = options.get("select")
        first, last = self.position(), self.position("--reverse")
        self.command += ["--start", str(first or 0), "--end", str(0 if last is None else last + 1)]
        for option, flag in [("where", "--where"), ("timeUnit", "--time-unit"), ("timeZone", "--time-zone")]:
            if option in options:
                self.command += [flag, options[option]]

    def position(self, *flags):
        rows = list(self.run(iter, "--limit", "1", "--no-merge", "--positions", *flags))
        return json.loads(rows[0])["position"] if rows else None

    def run(self, read, *flags):
        with tempfile.TemporaryFile() as messages:
            with subprocess.Popen([*self.command, *flags], stdout=subprocess.PIPE, stderr=messages) as node:
                try:
                    yield from read(node.stdout)
                except pyarrow.ArrowInvalid:
                    if node.wait() == 0:
                        raise
            # Rows that ended early must fail the task, and not pass for a short shard.
            if node.returncode not in (0, SKIPPED):
                messages.seek(0)
                raise RuntimeError(messages.read().decode(errors="replace"))

    def arrow(self, read, columns, *flags):
        select = ["--select", self.select] if self.select else []
        flags = ["--format", "arrow", "--schema", json.dumps(columns), *select, *flags]
        return self.run(lambda output: read(pyarrow.ipc.open_stream(output)), *flags)


class CborseekSource(datasource.DataSource):
    def __init__(self, options):
        super().__init__(options)
        self.query = Query(options)
        self.columns = None

    @classmethod
    def name(cls):
        return "cborseek"

    def schema(self):
        given = json.loads(self.options.get("types", "{}"))
        [schema] = self.query.arrow(lambda stream: [stream.schema], given, "--limit", "0")
        self.columns = json.loads(schema.metadata[b"cborseek.schema"])
        return from_arrow_schema(pyarrow.schema(type_for_spark(pyarrow.struct(schema))))

    def reader(self, schema):
        if self.columns is None:
            self.columns = type_from_spark(schema)
            self.query.select = self.query.select or ",".join(f"{name}={pointer(name)}" for name in self.columns)
        return CborseekReader(self.query, self.columns, schema, int(self.options.get("shards", 8)))


class CborseekReader(datasource.DataSourceReader):
    """It takes no filters from Spark, which would keep them for every later query of the same DataFrame."""

    def __init__(self, query, columns, schema, shards):
        self.query, self.columns, self.schema, self.shards = query, columns, schema, shards

    def partitions(self):
        return [datasource.InputPartition(shard) for shard in range(self.shards)]

    def read(self, partition):
        flags = ["--shard", f"{partition.value}/{self.shards}"]
        schema = to_arrow_schema(self.schema)
        for batch in self.query.arrow(iter, self.columns, *flags):
            yield batch.select(schema.names).cast(schema)
