"""Compresses one module of the standard library, for `onrecord run`. Usage: compress.py LIBRARY MODULE"""

import importlib
import json
import os
import sys
import sysconfig
import time
import timeit
from pathlib import Path

library = importlib.import_module(sys.argv[1])
source = Path(sysconfig.get_path("stdlib"), f"{sys.argv[2]}.py").read_bytes()
packed = library.compress(source)
timings = timeit.repeat(lambda: library.compress(source), timer=time.process_time, number=1, repeat=5)
result = {
    "accepted": library.decompress(packed) == source,
    "source_bytes": len(source),
    "packed_bytes": len(packed),
    "compress_seconds": round(min(timings), 6),
    "python": f"{sys.implementation.name} {sys.version.split()[0]}",
}
Path(os.environ["ONRECORD_RESULT"]).write_text(json.dumps(result))
