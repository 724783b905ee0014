"""MACT: parallel paths that each plan, execute, are judged and corrected, and answer."""

from typing import Any

from langgraph.graph import END, START, StateGraph

from docjury.graphs.frame import Graph, Method, Wiring
from docjury.nodes.mact import branches
from docjury.nodes.mact.answerer import answerer, solo
from docjury.nodes.mact.executor import executor
from docjury.nodes.mact.judge import judge
from docjury.nodes.mact.paths import choose_path, end_path, fan_out, on_path
from docjury.nodes.mact.planner import planner, recall
from docjury.nodes.mact.state import BLANK, MactState, PathOutput, PathState
from docjury.nodes.node import agent


def plan_path() -> Graph:
    builder: StateGraph[Any, Any, Any, Any] = StateGraph(PathState, output_schema=PathOutput)
    graph = Wiring(builder, done="end_path")
    graph.add(*map(on_path, (planner, executor, judge, answerer)), end_path)

    builder.add_edge(START, "planner")
    graph.then("planner", "executor")
    graph.branch("executor", branches.after_executor, ["executor", "judge", "answerer"])
    graph.branch("judge", branches.after_judge, ["planner", "executor", "answerer"])
    graph.then("answerer", "done")
    builder.add_edge("end_path", END)
    return builder.compile(name="plan_path")


def wire(graph: Wiring) -> None:
    graph.add(agent(recall, "planner"), plan_path(), agent(choose_path), agent(solo))

    graph.branch("planner", fan_out, ["plan_path"])
    graph.builder.add_edge("plan_path", "choose_path")
    graph.branch("choose_path", branches.after_choice, ["plan_path"])
    graph.then("solo", "done")


METHOD = Method("mact", MactState, BLANK, wire, branches.begin, ["planner", "plan_path", "solo"])
build = METHOD.build
