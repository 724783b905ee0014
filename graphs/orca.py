"""ORCA: think, route to specialists, stress-test a disagreement, debate a failure, check the format."""

from docjury.graphs.frame import Method, Wiring
from docjury.nodes.node import agent
from docjury.nodes.orca import branches
from docjury.nodes.orca.debate import antithesis, debate_judge, thesis
from docjury.nodes.orca.routing import SPECIALISTS, orchestrator, router
from docjury.nodes.orca.sanity import sanity_checker
from docjury.nodes.orca.specialists import dispatch, specialist
from docjury.nodes.orca.state import BLANK, OrcaState
from docjury.nodes.orca.stress import challenger, evaluator
from docjury.nodes.orca.thinker import thinker


def wire(graph: Wiring) -> None:
    specialists = [f"{kind}_specialist" for kind in SPECIALISTS]
    graph.add(agent(thinker), agent(router), agent(orchestrator), dispatch, *map(specialist, SPECIALISTS))
    graph.add(*map(agent, (challenger, evaluator, antithesis, thesis, debate_judge, sanity_checker)))

    graph.branch("thinker", branches.after_thinker, ["router", "dispatch", "sanity_checker"])
    graph.branch("router", branches.after_router, ["orchestrator", "dispatch"])
    for node in ("orchestrator", *specialists, "challenger"):
        graph.builder.add_edge(node, "dispatch")
    graph.branch(
        "dispatch",
        branches.after_dispatch,
        [*specialists, "challenger", "evaluator", "antithesis", "sanity_checker"],
    )
    graph.branch("evaluator", branches.after_evaluator, ["challenger", "antithesis", "sanity_checker"])
    graph.branch("antithesis", branches.after_antithesis, ["antithesis", "thesis", "sanity_checker"])
    graph.then("thesis", "debate_judge")
    graph.branch("debate_judge", branches.after_judge, ["antithesis", "sanity_checker"])
    graph.then("sanity_checker", "done")


METHOD = Method("orca", OrcaState, BLANK, wire, branches.begin, ["thinker", "router", "dispatch"])
build = METHOD.build
