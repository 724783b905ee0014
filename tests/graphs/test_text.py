"""The pure parts: reading replies, masking, the sanity edit, Turbo DFS and templates."""

import math

import pytest

from docjury.nodes.orca.masking import mask
from docjury.nodes.orca.sanity import only_format_differs
from docjury.nodes.orca.turbo_dfs import turbo_dfs
from docjury.nodes.replies import abstains, closing_figure, labelled, reasoned, split_answer, steps_in
from docjury.prompts import PromptError, Prompts
from docjury.serving.protocol import Candidate, Token


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("1. Look.\n**Answer:** $5.00", "$5.00"),
        ("1. Look.\n2. **Final answer: 11:39 a.m.**", "11:39 a.m."),
        ("Look there. Answer: Acme.", "Acme"),
        ("The answer is 4.\nAnswer:\n12 Mill Lane\nLeeds\n\nI hope this helps.", "12 Mill Lane\nLeeds"),
        ("So the answer is -3.5.", "-3.5"),
        ('"A" and "B"', '"A" and "B"'),
        ("Lorillard.", "Lorillard"),
        ("Answer: \\frac{3}{17}.", "3/17"),
    ],
)
def test_answers(reply, answer):
    assert split_answer(reply)[1] == answer


@pytest.mark.parametrize(
    ("reply", "figure"),
    [
        ("Multiply.\n$5.00 × 2 = $10.00", "$10"),
        ("Add the rows.\n2 shops sold at least 2 pens", "2"),
        ("Divide.\n\\frac{2}{15} of them", "2/15"),
        ("You counted 16 leaves in the plot above. 16 shops sold at least 2 pens", "16"),
        ("7 shops sold at least 2 pens", "7"),
        ("Unit 5, Mill Lane,\n50450 Kuala Lumpur", None),
        ("Route 66", None),
    ],
)
def test_the_closing_figure_of_a_worked_solution(reply, figure):
    assert closing_figure(reply, "How many shops sold at least 2 pens?") == figure


def test_steps():
    assert steps_in("**Plan:**\n1. Find it\n   - in 2024\nStep 2: Read it") == [
        "Find it\n- in 2024",
        "Read it",
    ]
    assert steps_in("It is 3.5 in all.\n4.5 is wrong.") == ["It is 3.5 in all.\n4.5 is wrong."]


def test_labelled_parts():
    parts = labelled(
        "**Evidence:** row 2.\n### Criticism\nToo low. Conclusion: 7", ("evidence", "criticism", "conclusion")
    )
    assert parts == {"": "", "evidence": "row 2.", "criticism": "Too low.", "conclusion": "7"}


def test_abstentions():
    assert all(map(abstains, ["Not found", "NOT_FOUND", "It is not stated in the document.", "Unanswerable"]))
    assert not any(map(abstains, ["No", "None", "Not found guilty", "0"]))


def test_sureness_comes_from_the_answers_own_tokens():
    tokens = [
        Token(text, math.log(p)) for text, p in [("Hm", 0.1), ("\nAnswer:", 1), (" 4", 0.9), ("2", 0.4)]
    ]
    reply = reasoned(Candidate("Hm\nAnswer: 42", tokens=tokens))
    assert (reply.probability, reply.weakest) == (0.6, 0.4)


def test_masking_respects_token_boundaries():
    assert mask(["In 2015 it was 5.", "So 5.0"], "5", 0) == ["In 2015 it was [hidden].", "So [hidden]"]
    assert mask(["Note: no."], "No", 0) == ["Note: [hidden]."]


@pytest.mark.parametrize(
    ("before", "after", "accepted"),
    [
        ("MR DIY", "MR. D.I.Y.", True),
        ("1245.50", "$1,245.50", True),
        ("1245.50", "124.550", False),
        ("5", "-5", False),
        ("500", "(500)", False),
        ("5%", "5", False),
        ("$5", "€5", False),
        ("Acme", "Acme Ltd", False),
    ],
)
def test_sanity_edits(before, after, accepted):
    assert only_format_differs(before, after) == accepted


async def test_turbo_dfs_sharpens_prunes_and_sums():
    tree = {"": {"t": 0.5, " Table": 0.2, "f": 0.01, "ocr": 0.09, "The": 0.2}, "t": {"able": 0.5, "ext": 0.5}}
    visited = []

    async def next_tokens(prefix, endings):
        visited.append(prefix)
        return {token: math.log(p) for token, p in tree[prefix].items()}

    labels = ["table", "text", "form", "figure", "ocr"]
    reached = await turbo_dfs(next_tokens, labels, temperature=1, floor=0.02)
    assert reached == pytest.approx({"table": 0.45 / 0.8, "text": 0.25 / 0.8, "ocr": 0.09 / 0.8})
    assert visited == ["", "t"]
    assert "ocr" not in await turbo_dfs(next_tokens, labels, temperature=0.3, floor=0.02)


@pytest.mark.parametrize(
    ("name", "template", "cause"),
    [
        ("reader", "{question} {nope}", "unknown placeholders"),
        ("reader", "{question.__class__}", "unknown placeholders"),
        ("reader", "Read.", "must contain"),
        ("reader", "{question", "literal brace"),
        ("nobody", "", "no prompt named"),
    ],
)
def test_a_bad_template_is_refused(name, template, cause):
    with pytest.raises(PromptError, match=cause):
        Prompts().replace(name, template)


def test_braces_in_a_question_stay_text():
    assert "{answer_form} {0}" in Prompts("tiny").render(
        "reader", question="{answer_form} {0}", answer_form=""
    )
