"""The variants that an evaluation compares: a graph with its settings. Also the papers' ablation tables."""

import re
from dataclasses import dataclass

from docjury import graphs
from docjury.errors import EvaluationError
from docjury.plumbing.layers import Overrides, typed_value
from docjury.settings.model import Settings
from docjury.settings.sources import resolve

ABLATIONS = {
    "orca": [
        "direct",
        "orca",
        "orca:lite=true",
        *(
            f"orca:{stage}=false"
            for stage in ("thinker", "specialists", "stress_test", "debate", "sanity_checker")
        ),
        "orca:masking=false",
    ],
    "mact": [
        "direct",
        "mact",
        "mact:judge=false,answerer=false",
        "mact:judge=false",
        "mact:answerer=false",
        "mact:plans=1",
        "mact:candidates=1",
        "mact:judge_min_tokens=0",
        "mact:plans=1,candidates=1,judge_min_tokens=0",
        "mact:single_agent=true",
        *(f"mact:corrections={cap}" for cap in range(3)),
    ],
}


@dataclass(frozen=True)
class Variant:
    name: str
    graph: str
    settings: Settings


def variant(name: str, *below: Overrides, schemas: bool = False) -> Variant:
    """From `graph` or `graph:key=value,key=value`. The graph's own keys need no prefix."""
    graph, _, listed = name.partition(":")
    if not schemas:
        graphs.named(graph)
    elif graph != "extract":
        raise EvaluationError(f"Labelled records are for the graph `extract`, not {graph!r}.")
    own = getattr(Settings.model_fields.get(graph), "annotation", None)
    own_keys = {*own.model_fields, "preset"} if own else set()
    values = {}
    for pair in re.split(r",(?=\s*[\w.]+=)", listed) if listed else []:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise EvaluationError(
                f"In {name!r}, {pair!r} is not KEY=VALUE. Write it as in direct:page_text=true."
            )
        values[f"{graph}.{key}" if key in own_keys else key] = typed_value(text)
    return Variant(name, graph, resolve(*below, values))
