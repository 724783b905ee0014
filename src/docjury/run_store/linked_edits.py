"""The state holds some things twice. A fork's edit to one copy is carried to the others."""

from typing import Any, cast

from docjury.nodes.mact.judge import flagged, wrong_segment
from docjury.nodes.mact.state import PathState
from docjury.prompts import phrase
from docjury.values.text import same
from docjury.verify.questions.case import Answer

State = dict[str, Any]
Place = tuple[str | int, ...]


def _get(state: Any, place: Place) -> Any:
    for part in place:
        try:
            state = state[part]
        except (LookupError, TypeError):
            return None
    return state


def _by_hand(answer: str) -> Answer:
    """It has no token probabilities, so the model's sureness of another answer cannot pass to it."""
    return Answer(by="edit", answer=answer, probability=None, weakest=None)


def _copies_of_answers(state: State, fresh: int) -> list[list[Place]]:
    """For each agent that has given an answer, the places that hold it. `fresh` readings are this step's."""
    readings = list(enumerate(state.get("readings", [])))
    answer = state.get("answer") or ""

    def read(key: str, role: str) -> list[Place]:
        own = [at for at, r in readings if r["by"].endswith((role, "edit")) and r["answer"] == state[key]]
        return [("readings", at, "answer") for at in own[-1:]]

    copies: dict[str, list[Place]] = {}
    for key, role in (
        ("thinker_answer", "thinker"),
        ("expert_answer", "specialist"),
        ("alternative", "antithesis"),
    ):
        if state.get(key):
            copies[key] = [(key,), *read(key, role)]
    if "expert_answer" in copies:
        copies["expert_answer"].append(("findings", len(state["findings"]) - 1, "answer"))
    won = _get(state, ("debate", -1, "verdict")) == "antithesis"
    holder = "alternative" if won else "expert_answer" if "expert_answer" in copies else "thinker_answer"
    if holder not in copies:
        recent = readings[len(readings) - fresh :]
        copies[holder] = [("readings", at, "answer") for at, r in recent if same(r["answer"], answer)]
        if state.get("chosen_path") is not None:
            at = [path["index"] for path in state["paths"]].index(state["chosen_path"])
            own = [n for n, reading in readings if reading == state["paths"][at]["reading"]]
            copies[holder] = [("paths", at, "answer"), *(("readings", n, "answer") for n in own[:1])]
    copies[holder].append(("answer",))
    return list(copies.values())


def _answers(before: State, after: State, fresh: int) -> None:
    resized = {
        key for key, value in before.items() if isinstance(value, list) and len(after[key]) != len(value)
    }
    for places in _copies_of_answers(before, fresh):
        places = [place for place in places if place[0] not in resized]
        edited = [place for place in places if _get(after, place) != _get(before, place)]
        if not edited:
            continue
        answer = _get(after, edited[-1])
        for place in places:
            if place not in edited:
                _get(after, place[:-1])[place[-1]] = answer if len(place) == 1 else answer or ""
    if "readings" not in resized:
        _readings(before, after)


def _readings(before: State, after: State) -> None:
    """An edited answer is a person's reading, and no longer the model's."""
    pairs = list(zip(before.get("readings", []), after.get("readings", []), strict=True))
    stated = list(dict.fromkeys(new["answer"] for old, new in pairs if new["answer"] != old["answer"]))
    old_answer, answer = before.get("answer"), after.get("answer")
    if answer != old_answer and answer not in stated and (old_answer or before.get("doubt")):
        stated.append(answer)
    kept = [new for old, new in pairs if new["answer"] == old["answer"]]
    after["readings"] = kept + [_by_hand(answer) for answer in stated if answer]


def _ruling(before: State, after: State) -> None:
    """The debate judge's verdict decides which answer stands."""
    old, new = (_get(state, ("debate", -1, "verdict")) for state in (before, after))
    if new and new != old:
        after["debate"][-1]["probabilities"] = {}
        if after["answer"] == before["answer"]:
            after["answer"] = after["alternative" if new == "antithesis" else "expert_answer"]
        if old == "continue" and after["doubt"] == before["doubt"]:
            after["doubt"] = None


def _choice(before: State, after: State) -> None:
    """The chosen path gives the answer."""
    if after.get("chosen_path") != before.get("chosen_path") and after["chosen_path"] is not None:
        path = {path["index"]: path for path in after["paths"]}[after["chosen_path"]]
        after.update(answer=path["answer"], calculations=path["calculations"])


def _results(before: State, after: State) -> None:
    """Later agents read a step's result in the executor's last turn."""
    for old, new in zip(before.get("execution", []), after.get("execution", []), strict=False):
        if new["result"] and new["result"] != old["result"] and new["turns"] == old["turns"]:
            turn = new["turns"][-1]
            head, found, tail = turn["text"].rpartition(old["result"] or "\0")
            turn["text"] = (
                f"{head}{new['result']}{tail}"
                if found
                else f"{tail}\n{phrase('step_result', result=new['result'])}"
            )


def _flags(before: State, after: State) -> None:
    """MACT counts corrections, and passes mistakes on, by the wrong segments."""
    old, new = before.get("verdict"), after.get("verdict")
    if new == old or after["wrong"] != before["wrong"]:
        return
    wrong = after["wrong"][:-1] if old and flagged(old) else after["wrong"]
    if new and flagged(new):
        wrong = [*wrong, wrong_segment(new, cast(PathState, after))]
    after.update(wrong=wrong, corrections=min(len(wrong), after["run_settings"]["mact"]["corrections"]))


def carry_over(before: State, after: State, earlier: State) -> None:
    """Amend `after`, the edit of `before`, in place. `earlier` is the state that the step began with."""
    _answers(before, after, max(0, len(before.get("readings", [])) - len(earlier.get("readings", []))))
    for follow in (_ruling, _choice, _results, _flags):
        follow(before, after)
    if before.get("upheld") and after["answer"] != before["answer"] and after["upheld"] == before["upheld"]:
        after["upheld"] = None
