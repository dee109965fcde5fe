"""Summaries that benchmark tools write. As plain tables, their means would pass for samples in seconds."""

import re

from onrecord.importers.formats import InputFile

# The header that each tool writes, and how to get the samples instead.
_SUMMARIES = {
    "hyperfine": (r"command,mean,stddev,(median,)?user,system,min,max", "Run it with --export-json FILE"),
    "pytest-benchmark": (
        r"name,(param:.*,)?min,max,mean,stddev,median,iqr",
        "Run pytest with --benchmark-json FILE",
    ),
    "Google Benchmark": (
        r"name,iterations,real_time,cpu_time,time_unit,bytes_per_second",
        "Run it with --benchmark_out=FILE --benchmark_out_format=json",
    ),
    "JMH": (r'"?Benchmark"?[,;]"?Mode"?[,;]"?Threads"?[,;]"?Samples"?[,;]', "Run it with -rf json -rff FILE"),
    "benchstat": (r",sec/op,CI\b| +│ +sec/op +│| +│.* vs base +│", "Import what `go test -bench` printed"),
}


def refuse_summary(file: InputFile) -> None:
    for tool, (header, remedy) in _SUMMARIES.items():
        if re.search(f"^(?:{header})", file.head, re.MULTILINE):
            raise file.error(
                f"this is a summary by {tool}, which holds aggregates, and an interval needs every sample",
                f"{remedy}. To read this as a plain table all the same, add --format csv",
            )
