"""What agents ask a model for: text, an answer, an answer with its reasoning, or a choice."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from docjury.errors import ModelError, UnusableReply
from docjury.runtime.answers.short_answer import is_wordy
from docjury.runtime.context import AgentContext
from docjury.runtime.messages import assistant, user
from docjury.runtime.parsing import Reasoned, reasoned, remarks_in, steps_in, sureness
from docjury.runtime.view import PAGES, View
from docjury.serving.protocol import Candidate

T = TypeVar("T")

FAULTS = {
    "cut_off": "cut off",
    "empty": "empty",
    "looping": "one phrase over and over",
    None: "not in the form asked for",
}


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Run calls at once. All of them end, and are counted, before a failure is raised."""
    results = []
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results


def another_sample(options: dict[str, Any]) -> dict[str, Any]:
    """A request's options, changed so that the model does not give the same reply again."""
    return options | {
        "temperature": options.get("temperature") or 0.5,
        "sample": options.get("sample", 0) + 1000,
    }


async def generate_text(
    context: AgentContext,
    role: str,
    words: str,
    *,
    max_tokens: int | None = None,
    usable: Callable[[Candidate], object] = lambda candidate: True,
    **options: Any,
) -> list[Candidate]:
    """The usable candidates of a request. If there is none it is tried once more, changed to suit the fault."""
    profile = context.space.profile
    limit = max_tokens + profile.thinking_allowance(role) if max_tokens else profile.reasoning_tokens(role)
    for last in (False, True):
        candidates = (await context.call(role, words, max_tokens=limit, **options)).candidates
        if good := [candidate for candidate in candidates if not candidate.fault and usable(candidate)]:
            if context.state.get("beside") is not None and role not in ("searcher", "sweeper"):
                context.remarks += remarks_in(good[0].text)
            return good
        fault = candidates[0].fault
        if last:
            break
        if fault == "cut_off":
            limit *= 2
        else:
            options = another_sample(options)
    raise UnusableReply(f"The {role}'s reply was {FAULTS[fault]}, also when asked again.")


async def _shortened(
    context: AgentContext, role: str, words: str, candidate: Candidate, first: Reasoned, view: View
) -> Reasoned:
    """The reply with the bare answer that one more turn gives for it, or as it was if that gives none."""
    turns = [assistant(candidate.text), user(context.prompt("answer_turn"))]
    limit = context.limits.answer_tokens + context.space.profile.thinking_allowance(role)
    try:
        (second,) = (await context.call(role, words, view=view, turns=turns, max_tokens=limit)).candidates
    except ModelError as error:
        context.notes.append(f"{error} The {role}'s answer was left as a sentence.")
        return first
    answer = context.aids.parse(second, context.state["question"]).answer
    if second.fault or not answer or is_wordy(answer, context.state["question"]):
        return first
    # A model that copies its own words is always sure of them, so the first reply's tokens count.
    probability, weakest = sureness(answer, candidate.tokens)
    return replace(first, answer=answer, probability=probability, weakest=weakest)


async def generate_answers(
    context: AgentContext, role: str, words: str, *, ask_again: bool | None = None, **options: Any
) -> list[Reasoned]:
    """Replies that end in an answer. With `ask_again`, one that is still a sentence costs one more call.

    That is the default but for the baselines' reader, and the sanity checker, which only copies an answer.
    """
    candidates = await generate_text(
        context, role, words, logprobs=0, usable=lambda c: reasoned(c).answer, **options
    )
    question = context.state["question"]
    # A reply to a prompt without the pages rests on other agents' words, and so on whatever they were given.
    given = context.given[options.get("view", PAGES)] or (
        "image" if context.settings.page_text is False else "text"
    )
    replies = [replace(context.aids.parse(candidate, question), given=given) for candidate in candidates]
    if ask_again is None:
        ask_again = role not in ("reader", "sanity_checker")
    one_turn = len(replies) == 1 and "turns" not in options and not context.aids.answers_in_a_second_turn
    if ask_again and one_turn and is_wordy(replies[0].answer, question):
        return [await _shortened(context, role, words, candidates[0], replies[0], options.get("view", PAGES))]
    return replies


async def generate_reasoned_answer(context: AgentContext, role: str, words: str, **options: Any) -> Reasoned:
    """Reasoning and an answer: in one call, or in two turns where the profile's model needs that."""
    if not context.aids.answers_in_a_second_turn:
        return (await generate_answers(context, role, words, **options))[0]
    closing = context.prompt("answer_turn")
    try:
        thought = (await generate_text(context, role, words, **options))[0].text
        options["turns"] = [assistant(thought), user(closing)]
    except UnusableReply as error:
        context.notes.append(f"{error} It answered without its reasoning.")
        thought, words = "", closing
    final = await generate_answers(context, role, words, max_tokens=context.limits.answer_tokens, **options)
    return replace(final[0], steps=steps_in(thought))


def probabilities(candidate: Candidate, choices: Sequence[str]) -> dict[str, float]:
    """Each choice's probability, followed through the reply's tokens until one choice is left.

    A token that was not taken is split among the choices that it opens.
    """
    weights, before, left = dict.fromkeys(choices, 0.0), "", 1.0

    def opened(text: str) -> list[str]:
        text = text.lstrip().lower()
        return [choice for choice in choices if choice.startswith(text) or text.startswith(choice)]

    for token in candidate.tokens:
        listed = {token.text: token.logprob} | token.top if token.top else {}
        # A blank says nothing of what would have followed it.
        rivals = {
            text: opened(before + text) for text in listed if text == token.text or (before + text).strip()
        }
        chances = {text: math.exp(max(listed[text], -600)) for text, own in rivals.items() if own}
        goes_on, total = len(rivals.get(token.text, ())) > 1, sum(chances.values())
        for text, chance in chances.items():
            for choice in () if goes_on and text == token.text else rivals[text]:
                weights[choice] += left * chance / total / len(rivals[text])
        if not goes_on:
            break
        before, left = before + token.text, left * chances[token.text] / total
    if not (total := sum(weights.values())):
        return {choice: float(_word(candidate).startswith(choice)) for choice in choices}
    return {choice: round(weight / total, 4) for choice, weight in weights.items()}


def _word(candidate: Candidate) -> str:
    return candidate.text.strip(" \n.\"'*").lower()


async def generate_choice(
    context: AgentContext, role: str, words: str, choices: Sequence[str], **options: Any
) -> tuple[str, dict[str, float]]:
    """One of `choices`, by constrained decoding, and the probability of each."""
    candidates = await generate_text(
        context,
        role,
        words,
        max_tokens=16,
        choices=tuple(choices),
        logprobs=20,
        usable=lambda candidate: _word(candidate) in choices,
        **options,
    )
    return _word(candidates[0]), probabilities(candidates[0], choices)
