"""ORCA: think, route to specialists, stress-test a disagreement, debate a failure, check the format."""

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from docjury.graphs.common import (
    Builder,
    Graph,
    add_branches,
    add_citing,
    add_loading,
    add_witnesses,
    question_graph,
)
from docjury.nodes.orca.branches import (
    after_antithesis,
    after_compare,
    after_debate_judge,
    after_evaluator,
    after_orchestrator,
    at_the_start,
)
from docjury.nodes.orca.compare import compare
from docjury.nodes.orca.debate import antithesis, debate_judge, thesis
from docjury.nodes.orca.routing import orchestrator, router
from docjury.nodes.orca.sanity import sanity_checker
from docjury.nodes.orca.specialists import SPECIALIST_NODES
from docjury.nodes.orca.state import BLANK, OrcaState
from docjury.nodes.orca.stress import challenger, evaluator, specialist_reply
from docjury.nodes.orca.thinker import thinker
from docjury.plumbing.layers import Overrides
from docjury.runtime.hosting import Model, hosted
from docjury.runtime.state import Outcome


def add_stages(graph: Builder, end: str) -> None:
    """The paper's five stages, from `thinker` to `end`. A stage that is switched off passes the question on."""
    stage = {"stage": "1. Think"}
    graph.add_node("thinker", thinker, metadata=stage)
    graph.add_edge("thinker", "router")

    stage = {"stage": "2. Specialists"}
    graph.add_node("router", router, metadata=stage)
    graph.add_node("orchestrator", orchestrator, metadata=stage)
    graph.add_edge("router", "orchestrator")
    for name, specialist in SPECIALIST_NODES.items():
        graph.add_node(name, specialist, metadata=stage)
        graph.add_edge(name, "orchestrator")
    add_branches(
        graph,
        "orchestrator",
        after_orchestrator,
        {**{name: name for name in SPECIALIST_NODES}, "all_have_read": "compare"},
        halted=end,
    )

    # The agreement test, in code. Most questions skip stages 3 and 4 here.
    graph.add_node("compare", compare)
    graph.add_conditional_edges(
        "compare", after_compare, {"agree": "sanity_checker", "disagree": "challenger"}
    )

    stage = {"stage": "3. Stress test"}
    graph.add_node("challenger", challenger, metadata=stage)
    graph.add_node("specialist_reply", specialist_reply, metadata=stage)
    graph.add_node("evaluator", evaluator, metadata=stage)
    graph.add_edge("challenger", "specialist_reply")
    graph.add_edge("specialist_reply", "evaluator")
    add_branches(
        graph,
        "evaluator",
        after_evaluator,
        {"next_turn": "challenger", "pass": "sanity_checker", "fail": "antithesis"},
        halted=end,
    )

    stage = {"stage": "4. Debate"}
    graph.add_node("antithesis", antithesis, metadata=stage)
    graph.add_node("thesis", thesis, metadata=stage)
    graph.add_node("debate_judge", debate_judge, metadata=stage)
    # The antithesis first finds an alternative, and then comes back to argue for it.
    add_branches(
        graph,
        "antithesis",
        after_antithesis,
        {"no_alternative": "sanity_checker", "alternative": "antithesis", "argument": "thesis"},
        halted=end,
    )
    graph.add_edge("thesis", "debate_judge")
    add_branches(
        graph,
        "debate_judge",
        after_debate_judge,
        {"continue": "antithesis", "convinced": "sanity_checker", "undecided": "sanity_checker"},
        halted=end,
    )

    graph.add_node("sanity_checker", sanity_checker, metadata={"stage": "5. Sanity check"})
    graph.add_edge("sanity_checker", end)


def build(
    checkpointer: Checkpointer = None,
    settings: Overrides | None = None,
    *,
    model: Model | None = None,
    review: bool = False,
    confined: bool = False,
) -> Graph:
    graph = question_graph(OrcaState)
    add_loading(graph, "thinker", BLANK, settings, confined, review)
    add_stages(graph, end="label_judge")
    add_witnesses(graph, "orca", "proofread")  # Not in the paper.
    add_citing(graph, "orca")
    return hosted(graph.compile(checkpointer, name="orca"), model)


def subgraph() -> Graph:
    """The method alone, for a graph that has loaded the document and will cite the answer.

    Handed two answers, it goes straight to their debate.
    """
    graph: Builder = StateGraph(OrcaState, output_schema=Outcome)
    graph.add_conditional_edges(START, at_the_start, {"question": "thinker", "two_answers": "antithesis"})
    add_stages(graph, end=END)
    return graph.compile(name="orca")
