"""A Spark data source for cborseek logs. Rows cross as Arrow, so every value keeps its type.

    import cborseek_spark
    cborseek_spark.register(spark)
    events = spark.read.format("cborseek").load("/logs/events.cbor")

Options: `select` and `where` as the command takes them, `types` as its --schema in JSON, `timeUnit`,
`timeZone`, `shards`, `threads`, and `node`. Every executor needs Node, and must see this package and the
log at the driver's paths. It needs Spark 4.1 and pyarrow.
"""

import datetime
import json
import math
import os
import subprocess
import sys
import tempfile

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
OPERATORS = {
    datasource.EqualTo: "$eq",
    datasource.GreaterThan: "$gt",
    datasource.GreaterThanOrEqual: "$gte",
    datasource.LessThan: "$lt",
    datasource.LessThanOrEqual: "$lte",
    datasource.In: "$in",
    datasource.StringStartsWith: "$startsWith",
    datasource.StringContains: "$contains",
}


def register(spark):
    """Makes `spark.read.format("cborseek")` work in this session."""
    # Executors then need not import this module.
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    spark.conf.set("spark.sql.python.filterPushdown.enabled", "true")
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


def pointer(keys):
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)


def operand(value, column):
    """The value as a filter has it, or None unless a filter compares it with that column as Spark does."""
    if isinstance(value, bool):
        return value if column == "boolean" else None
    if isinstance(value, int):
        return value if column.startswith("int") else None
    if isinstance(value, float):
        return value if column.startswith("float") and math.isfinite(value) else None
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return {"$date": value.isoformat()} if column == "timestamp" else None
    return value if isinstance(value, str) and column == "text" else None


class Query:
    """Runs the command on a range of positions that is fixed when it is made, though the log grows."""

    def __init__(self, options):
        self.command = [options.get("node", "node"), COMMAND, "query", os.path.abspath(options["path"])]
        self.command += ["--threads", options.get("threads", "1")]
        self.select = options.get("select")
        first, last = self.position(), self.position("--reverse")
        self.command += ["--start", str(first or 0), "--end", str(0 if last is None else last + 1)]
        for option, flag in [("where", "--where"), ("timeUnit", "--time-unit"), ("timeZone", "--time-zone")]:
            if option in options:
                self.command += [flag, options[option]]

    def position(self, *flags):
        rows = list(self.run(iter, "--limit", "1", "--positions", *flags))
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

    def path_of(self, keys):
        """That of a column, or None where a filter might take it for another field."""
        if not self.select:
            return pointer(keys)
        paths = dict(entry.split("=", 1) if "=" in entry else (entry, entry) for entry in map(str.strip, self.select.split(",")))
        path = paths.get(keys[0]) if len(keys) == 1 else None
        return None if path is None or path.startswith("$") else path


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
            self.query.select = self.query.select or ",".join(f"{name}={pointer([name])}" for name in self.columns)
        return CborseekReader(self.query, self.columns, schema, int(self.options.get("shards", 8)))


class CborseekReader(datasource.DataSourceReader):
    def __init__(self, query, columns, schema, shards):
        self.query, self.columns, self.schema, self.shards = query, columns, schema, shards
        self.conditions = []

    def pushFilters(self, filters):
        self.conditions = [condition for condition in map(self.condition_for, filters) if condition]
        # Spark tests the rows that are left once more, which costs little.
        return filters

    def condition_for(self, given):
        operator = OPERATORS.get(type(given))
        path = operator and self.query.path_of(given.attribute)
        if not path:
            return None
        column = self.columns
        for key in given.attribute:
            column = column.get(key) if isinstance(column, dict) else None
        if not isinstance(column, str):
            return None
        values = [operand(value, column) for value in (given.value if operator == "$in" else [given.value])]
        if any(value is None for value in values):
            return None
        condition = {path: {operator: values if operator == "$in" else values[0]}}
        # To Spark, NaN is greater than any number.
        if operator in ("$gt", "$gte") and column.startswith("float"):
            return {"$or": [condition, {path: {"$float": "NaN"}}]}
        return condition

    def partitions(self):
        return [datasource.InputPartition(shard) for shard in range(self.shards)]

    def read(self, partition):
        flags = ["--shard", f"{partition.value}/{self.shards}"]
        for condition in self.conditions:
            flags += ["--where", json.dumps(condition)]
        schema = to_arrow_schema(self.schema)
        for batch in self.query.arrow(iter, self.columns, *flags):
            yield batch.select(schema.names).cast(schema)
