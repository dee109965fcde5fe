"""The output of benchmark tools. Each sample is a row, with its time in `seconds` per operation."""

from onrecord.importers.benchmarks import go, google, hyperfine, jmh, pyperf, pytest_benchmark
from onrecord.importers.formats import Format

FORMATS: list[Format] = [tool.FORMAT for tool in (hyperfine, pytest_benchmark, pyperf, google, jmh, go)]
