"""The graphs under comparison, each with its settings, and the papers' ablation tables."""

import json
import re
from dataclasses import dataclass

from docjury import graphs
from docjury.evaluation.questions import EvaluationError
from docjury.nodes.configuration import Overrides, resolve
from docjury.nodes.settings import Settings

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
class Contender:
    name: str
    graph: str
    settings: Settings


def contender(name: str, *below: Overrides) -> Contender:
    """From `graph` or `graph:key=value,key=value`. The graph's own keys need no prefix."""
    graph, _, listed = name.partition(":")
    graphs.named(graph)
    own = getattr(Settings.model_fields.get(graph), "annotation", None)
    own_keys = {*own.model_fields, "preset"} if own else set()
    values = {}
    for pair in re.split(r",(?=\s*[\w.]+=)", listed) if listed else []:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise EvaluationError(f"In {name!r}, {pair!r} is not KEY=VALUE.")
        try:
            value = json.loads(text)
        except ValueError:
            value = text
        values[f"{graph}.{key}" if key in own_keys else key] = value
    return Contender(name, graph, resolve(*below, values))
