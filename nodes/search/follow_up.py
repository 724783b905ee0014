"""A follow-up made whole, because the search and the checks go by the question's own words."""

import asyncio
from collections.abc import Sequence

from docjury.errors import RequestRefused, UnusableReply
from docjury.languages import terms
from docjury.nodes.search.coverage import may
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_text
from docjury.runtime.node import Node, agent
from docjury.runtime.questions import MAX_QUESTION
from docjury.runtime.state import State, Turn, Update
from docjury.runtime.view import BLIND, turns_as_text
from docjury.search.identity import names_in
from docjury.verify.answers import vocabulary
from docjury.verify.answers.spots import years_in

_STEPS = {"year_before": -1, "year_after": 1}


def _own_words(question: str) -> list[str]:
    """Without an opening such as `And`, and without `the year before`."""
    words = list(vocabulary.words_of(question))
    for group in ("follow_up", *_STEPS):
        if (found := vocabulary.find(group, words)) and (group in _STEPS or not found.start):
            del words[found.start : found.stop]
    return words


def _years_meant(question: str, earlier: str) -> list[str]:
    steps = [step for group, step in _STEPS.items() if vocabulary.says(group, question)]
    return years_in(question) or [
        str(int(year) + step) for step in steps[:1] for year in dict.fromkeys(years_in(earlier))
    ]


def by_substitution(question: str, earlier: str) -> str:
    """`And in 2023?` is the earlier question with that year, and `And the tax?` takes its names and years."""
    earlier = terms.with_whole_years(earlier)
    years, names = _years_meant(question, earlier), names_in(question)
    old_years, old_names = years_in(earlier), list(dict.fromkeys(names_in(earlier).values()))
    subject = [word for word in _own_words(question) if vocabulary.is_telling(word)]
    subject = [word for word in subject if not years_in(word) and terms.stem(word) not in names]
    if subject or not (years or names):
        goes_on = len(_own_words(question)) < len(vocabulary.words_of(question))
        inherited = [*(() if names else old_names), *(() if years_in(question) else years or old_years)]
        return f"{question} ({' '.join(inherited)})" if goes_on and inherited else question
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
    """It keeps the follow-up's own words and years, is a question, and has no year or name that nobody meant."""
    said, meant = f"{turns_as_text(turns)} {question}", _years_meant(question, turns[-1]["question"])
    invents = set(years_in(rewritten)) - {*years_in(said), *meant}
    invents |= {name for name in names_in(rewritten) if name not in terms.fold(said)}
    own = [word for word in _own_words(question) if vocabulary.is_telling(word) and not years_in(word)]
    kept = all(terms.stem(word) in terms.fold(rewritten) for word in own) and set(meant) <= set(
        years_in(rewritten)
    )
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
                context.notes.append(f"{error} The follow-up was made whole in code.")
        return {"question": whole[:MAX_QUESTION]}

    return follow_up
