"""A follow-up made whole, because the search and the checks go by the question's own words."""

import asyncio
from collections.abc import Sequence

from docjury.errors import RequestRefused, UnusableReply
from docjury.languages import terms
from docjury.languages.terms import years_in
from docjury.nodes.search.coverage import may
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_text
from docjury.runtime.node import Node, agent
from docjury.runtime.questions import MAX_QUESTION
from docjury.runtime.state import State, Turn, Update
from docjury.runtime.view import BLIND, turns_as_text
from docjury.search.identity import names_in


def _subject(question: str) -> list[str]:
    """The terms of a question that are neither years nor names."""
    telling = (word for word in terms.fold(question).split() if word not in terms.small_words(question))
    return [
        term for term in map(terms.stem, telling) if not years_in(term) and term not in names_in(question)
    ]


def by_substitution(question: str, earlier: str) -> str:
    """A follow-up that is only years or names, such as `And in 2023?`, is the earlier question with those."""
    earlier = terms.with_whole_years(earlier)
    years, names = years_in(question), names_in(question)
    old_years, old_names = years_in(earlier), list(dict.fromkeys(names_in(earlier).values()))
    if _subject(question) or not (years or names):
        return question
    added: list[str] = []
    for old, new in ((old_years, years), (old_names, list(dict.fromkeys(names.values())))):
        if new and len(set(old)) == 1:
            earlier = earlier.replace(old[0], " ".join(new))
        elif new and old and " ".join(old) in earlier:
            earlier = earlier.replace(" ".join(old), " ".join(new))
        else:
            added += new
    return f"{earlier} ({' '.join(added)})" if added else earlier


def _is_faithful(rewritten: str, question: str, turns: Sequence[Turn]) -> bool:
    """It is a question with the follow-up's years and names, and with no other name or distant year.

    It keeps the follow-up's words too, unless it puts a neighbouring year in their place, as for `the year before`.
    """
    said = f"{turns_as_text(turns)} {question}"
    new_years = {*years_in(rewritten)} - {*years_in(f"{turns[-1]['question']} {question}")}
    near = {str(int(year) + step) for year in years_in(said) for step in (-1, 0, 1)}
    invents = (new_years - near) | {name for name in names_in(rewritten) if name not in terms.fold(said)}
    own = [*years_in(question), *names_in(question), *(() if new_years else _subject(question))]
    kept = all(term in terms.fold(terms.with_whole_years(rewritten)) for term in own)
    return kept and not invents and len(rewritten.split()) > 2 and ("?" in rewritten or "?" not in question)


def follow_up_node(baseline: bool) -> Node:
    @agent()
    async def follow_up(state: State, context: AgentContext) -> Update:
        question, said = state["question"], turns_as_text(state["turns"])
        whole = await asyncio.to_thread(by_substitution, question, state["turns"][-1]["question"])
        if may(state, "model", baseline):
            try:
                words, limit = (
                    context.prompt("follow_up", turns=said),
                    context.limits.answer_tokens + len(question),
                )
                (reply,) = await generate_text(context, "searcher", words, view=BLIND, max_tokens=limit)
                rewritten = reply.text.strip().splitlines()[-1].strip('"* ').removeprefix("Question: ")
                whole = rewritten if _is_faithful(rewritten, question, state["turns"]) else whole
            except (UnusableReply, RequestRefused) as error:
                context.notes.append(
                    f"{error} The follow-up was joined to the earlier question without a model."
                )
        return {"question": whole[:MAX_QUESTION]}

    return follow_up
