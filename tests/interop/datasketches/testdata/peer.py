"""Reads our sketch as hex, and prints its estimate, a sketch of values of its own, and the union of the two."""

import json
import sys

from datasketches import hll_sketch, hll_union, tgt_hll_type

VALUES = {"text": lambda i: f"é{i}", "small": lambda i: i - 5, "large": lambda i: (i - 5) * 10**12, "real": lambda i: i / 4}

job = json.load(sys.stdin)
ours = hll_sketch.deserialize(bytes.fromhex(job["Sketch"]))
own = hll_sketch(12, tgt_hll_type[job["Width"]])
for i in range(job["From"], job["To"]):
    own.update(VALUES[job["Column"]](i))
union = hll_union(12)
union.update(ours)
union.update(own)
json.dump(
    {
        "Estimate": ours.get_estimate(),
        "Compact": own.serialize_compact().hex(),
        "Updatable": own.serialize_updatable().hex(),
        "Union": union.get_result().serialize_compact().hex(),
        "UnionEstimate": union.get_estimate(),
    },
    sys.stdout,
)
