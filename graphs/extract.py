"""A file's documents as records: sort and split it, let a model read each, and have the page prove what it read."""

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from docjury.graphs.common import Builder, Graph, add_ending
from docjury.nodes.common.choices import Context
from docjury.nodes.common.load import load_node, refuse
from docjury.nodes.extract.confirming import label_judge, second_reading
from docjury.nodes.extract.correction import correction
from docjury.nodes.extract.einvoice import settings_for
from docjury.nodes.extract.extractor import after_extractor, extractor
from docjury.nodes.extract.file import after_load, after_split, collect, split, task_of
from docjury.nodes.extract.judge import after_judge, judge
from docjury.nodes.extract.search import search
from docjury.nodes.extract.sorter import after_sorter, document_sorter, sorter
from docjury.nodes.extract.state import (
    DOCUMENTS_AT_ONCE,
    DocumentOutput,
    DocumentState,
    ExtractInput,
    ExtractState,
)
from docjury.nodes.extract.witnesses import attachment, geometry
from docjury.plumbing.layers import Overrides
from docjury.runtime.hosting import Model, hosted
from docjury.runtime.state import ExtractOutput


def document_graph() -> Graph:
    graph: Builder = StateGraph(DocumentState, output_schema=DocumentOutput)
    graph.add_node("sorter", document_sorter)
    for node in (geometry, attachment, search, extractor, judge, correction, label_judge, second_reading):
        graph.add_node(str(node.name), node)

    graph.add_edge(START, "sorter")
    graph.add_conditional_edges("sorter", after_sorter, {"has_a_schema": "geometry", "fits_none": END})
    graph.add_edge("geometry", "attachment")
    graph.add_edge("attachment", "search")
    graph.add_edge("search", "extractor")
    graph.add_conditional_edges("extractor", after_extractor, {"more_to_find": "search", "read": "judge"})
    graph.add_conditional_edges(
        "judge",
        after_judge,
        {
            "mistake": "correction",
            "open_labels": "label_judge",
            "unconfirmed": "second_reading",
            "done": END,
        },
    )
    graph.add_edge("correction", "judge")
    graph.add_edge("label_judge", "judge")
    graph.add_edge("second_reading", "judge")
    return graph.compile(name="read_document")


def build(
    checkpointer: Checkpointer = None,
    settings: Overrides | None = None,
    *,
    model: Model | None = None,
    review: bool = False,
    confined: bool = False,
) -> Graph:
    graph: Builder = StateGraph(ExtractState, Context, input_schema=ExtractInput, output_schema=ExtractOutput)
    graph.add_node("load", load_node({}, settings or {}, confined, task_of, settings_for, review=review))
    graph.add_node("refuse", refuse)
    graph.add_node("sorter", sorter)
    graph.add_node("split", split)
    graph.add_node("read_document", document_graph())
    graph.add_node("collect", collect)

    graph.add_edge(START, "load")
    graph.add_conditional_edges("load", after_load, {"loaded": "sorter", "bad_input": "refuse"})
    graph.add_edge("sorter", "split")
    graph.add_conditional_edges("split", after_split, ["read_document"])
    graph.add_edge("read_document", "collect")
    add_ending(graph, "collect")
    return hosted(
        graph.compile(checkpointer, name="extract").with_config(max_concurrency=DOCUMENTS_AT_ONCE), model
    )
