"""Spark groups and merges the sales, one machine fits, and Spark completes every basket.

    python spark.py SALES OUTPUT

SALES is Parquet with a row for each line of an order: order_id, item and quantity. The workers need dppfit installed too.
"""

import sys
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import dppfit


def main(sales_path: str, output_path: str) -> None:
    spark = SparkSession.builder.appName("dppfit").getOrCreate()
    sales = spark.read.parquet(sales_path).where(F.col("quantity") > 0)
    baskets = sales.groupBy("order_id").agg(F.sort_array(F.collect_set("item")).alias("items")).cache()

    # Only the distinct baskets come to the driver, each with its count.
    merged = baskets.groupBy("items").count().toArrow()
    model = dppfit.DPP().fit(merged, weight_column="count")
    shared = spark.sparkContext.broadcast(model.set_params(threads=1))  # Spark runs a task on each core

    def complete(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            next_items = shared.value.complete_each(batch.select(["items"]), top=3, unknown="drop")
            orders = batch["order_id"].take(pc.subtract(next_items["row"], 1))
            yield from next_items.select(["rank", "item", "probability"]).add_column(0, "order_id", orders).to_batches()

    schema = f"order_id {sales.schema['order_id'].dataType.simpleString()}, rank long, item string, probability double"
    baskets.mapInArrow(complete, schema).write.parquet(output_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
