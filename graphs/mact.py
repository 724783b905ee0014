"""MACT: parallel paths that each plan, execute, are judged and corrected, and answer."""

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
from docjury.nodes.mact.answerer import answerer, solo
from docjury.nodes.mact.branches import after_choice, after_examples, after_executor, after_judge
from docjury.nodes.mact.executor import executor
from docjury.nodes.mact.judge import judge
from docjury.nodes.mact.paths import choose_path, end_path
from docjury.nodes.mact.planner import planner, recall_examples
from docjury.nodes.mact.state import BLANK, MactState, PathOutput, PathState
from docjury.plumbing.layers import Overrides
from docjury.runtime.hosting import Model, hosted
from docjury.runtime.state import Outcome


def plan_path() -> Graph:
    """One of the parallel paths: the paper's four agents. One that is switched off passes the work on."""
    graph: Builder = StateGraph(PathState, output_schema=PathOutput)
    graph.add_node("planner", planner)
    graph.add_node("executor", executor)
    graph.add_node("judge", judge)
    graph.add_node("answerer", answerer)
    graph.add_node("end_path", end_path)

    graph.add_edge(START, "planner")
    graph.add_edge("planner", "executor")
    add_branches(
        graph, "executor", after_executor, {"next_step": "executor", "executed": "judge"}, halted="end_path"
    )
    add_branches(
        graph,
        "judge",
        after_judge,
        {
            "flag_plan": "planner",
            "flag_exe": "executor",
            "accepted": "answerer",
            "out_of_corrections": "answerer",
        },
        halted="end_path",
    )
    graph.add_edge("answerer", "end_path")
    graph.add_edge("end_path", END)
    return graph.compile(name="plan_path")


def add_paths(graph: Builder, end: str) -> None:
    """From `planner`, which recalls an example for each path, to `end`."""
    graph.add_node("planner", recall_examples)
    graph.add_node("plan_path", plan_path())
    graph.add_node("choose_path", choose_path)
    graph.add_node("solo", solo)  # The paper's ablation with one agent.

    add_branches(
        graph, "planner", after_examples, {"each_path": "plan_path", "single_agent": "solo"}, halted=end
    )
    graph.add_edge("plan_path", "choose_path")
    graph.add_conditional_edges("choose_path", after_choice, {"chosen": end, "all_failed": "plan_path"})
    graph.add_edge("solo", end)


def build(
    checkpointer: Checkpointer = None,
    settings: Overrides | None = None,
    *,
    model: Model | None = None,
    review: bool = False,
    confined: bool = False,
) -> Graph:
    graph = question_graph(MactState)
    add_loading(graph, "planner", BLANK, settings, confined, review)
    add_paths(graph, end="label_judge")
    add_witnesses(graph, "mact", "second_look")  # Not in the paper.
    add_citing(graph, "mact")
    return hosted(graph.compile(checkpointer, name="mact"), model)


def subgraph() -> Graph:
    """The method alone, for a graph that has loaded the document and will cite the answer."""
    graph: Builder = StateGraph(MactState, output_schema=Outcome)
    graph.add_edge(START, "planner")
    add_paths(graph, end=END)
    return graph.compile(name="mact")
