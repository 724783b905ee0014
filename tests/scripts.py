"""An invoice, and what the scripted server's agents say about it."""

import re

from tests.scripted_server import Say

INVOICE = [
    "Harbour Supply Ltd",
    "Invoice number: HS-2041",
    "Date: 14 March 2026",
    "Subtotal: $1,132.27",
    "Tax: $113.23",
    "Total due: $1,245.50",
]
QUESTION = "What is the total due?"
OPEN_QUESTION = "Which amount is meant?"
"""No label speaks for or against any answer to it."""
TOTAL = "$1,245.50"
WRONG_SUM = "1,132.27 + 113.23 = 1,255.50\nAnswer: $1,255.50"
"""It sends `auto` to MACT."""
SMALL_WORDS = (
    "a an and are as at by did does for from how in is it of on s that the this was were what which who"
)
SUBTOTAL = "$1,132.27"


def says(answer, reasoning="1. Find the row.\n2. Read its value."):
    return f"{reasoning}\nAnswer: {answer}"


def verdict(plan=False, execution=False, mistake=""):
    return {"flag_plan": plan, "flag_exe": execution, "mistake": mistake}


def is_verdict(request):
    return "response_format" in request.body


def judging(*verdicts):
    """A MACT judge that thinks, then gives these verdicts in turn. The last repeats."""
    waiting = list(verdicts)

    def judge(request):
        if not is_verdict(request):
            return " The steps look sound." * 130
        return waiting.pop(0) if len(waiting) > 1 else waiting[0]

    return judge


def planning(request):
    if "Example N:" in request.text:
        return "\n".join(f"Example {n}: problem number {n}." for n in range(1, 17))
    return "1. Find the amount that is asked for."


def matching_words(request):
    """A label judge that takes the label with most words of a question. For a record's fields it chooses nothing."""
    asked = re.search(r'^"answer": (.*)', request.text, re.M)
    if not (asked and request.choices):
        return "none" if asked else {}

    def words(text):
        return {word[:5] for word in re.findall(r"\w+", text.lower())} - set(SMALL_WORDS.split())

    def fit(label):
        return len(words(label) & words(asked[1])), -len(words(label))

    best = max(request.choices[:-1], key=fit)
    return best if fit(best)[0] else "none"


def choosing(*labels):
    """A label judge that gives these labels, one for each thing that it is asked about."""

    def judge(request):
        names = re.findall(r'^"(\w+)": ', request.text, re.M)
        return labels[0] if request.choices else dict(zip(names, labels, strict=True))

    return judge


def agreeing(answer=TOTAL):
    return {
        "reader": f"Answer: {answer}",
        "label_judge": matching_words,
        "thinker": says(answer),
        "router": Say("table", {"table": 0.99, "form": 0.01}),
        "specialist": says(answer),
        "sanity_checker": lambda request: request.text.rpartition("Answer: ")[2].splitlines()[0],
        "planner": planning,
        "executor": f"The last row gives it.\nResult: {answer}",
        "scorer": Say("+", {"+": 0.9, "-": 0.1}),
        "judge": judging(verdict()),
        "answerer": f"Answer: {answer}",
        "solo": says(answer),
        "searcher": "Scope: some\nLook: words",
        "sweeper": "not found",
    }


def debating(*rulings):
    """The thinker reads the total, the specialist the subtotal, and the stress test fails."""
    return agreeing() | {
        "specialist": says(SUBTOTAL),
        "challenger": "Does that include tax?",
        "evaluator": "fail",
        "antithesis": lambda request: (
            "Evidence: the last row.\nCriticism: tax is left out.\nConclusion: SECRET."
            if "in a debate" in request.text
            else says(TOTAL)
        ),
        "thesis": "The subtotal is what was sold.",
        "debate_judge": list(rulings),
    }


def asked(server, role):
    return [request for request in server.requests if request.role == role]
