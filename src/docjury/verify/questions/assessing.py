"""The ruling on an answer: as a printed value, a list of them, the result of a formula, or something seen."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from docjury.languages import terms
from docjury.layout.columns import has_amounts
from docjury.layout.page import Value
from docjury.prompts import phrase
from docjury.records.record import Basis
from docjury.values.options import letter_for, options_in
from docjury.verify.abstention import abstains
from docjury.verify.questions import scales, working
from docjury.verify.questions.case import Case
from docjury.verify.questions.documents import with_its_documents_weighed
from docjury.verify.questions.formulas import Formula, formulas_for
from docjury.verify.questions.labels import are_named_by_the_question
from docjury.verify.questions.likeness import differ, figure_of, items_of
from docjury.verify.questions.parts import Part, part_for, source_of
from docjury.verify.questions.ruling import Cited, Objection, Ruling
from docjury.verify.questions.trial import Trial

_MOST_COUNTED = 30
_SENTENCE_WORDS = 5
_NOT_THIS_FIGURE = {"other_sign", "other_currency", "other_scale"}
_WEAKEST_FIRST: tuple[Basis, ...] = ("text", "jury", "label", "proof")


def _ruling(trial: Trial, answer: str, more: list[Objection]) -> Ruling:
    objections = [*more, *trial.objections]
    bases = [verdict.basis for verdict in trial.verdicts.values()]
    is_printed = trial.is_located and not any(one.kind in _NOT_THIS_FIGURE for one in objections)
    return Ruling(
        answer,
        "text" if is_printed else "none",
        trial.cited if is_printed or not objections else (),
        None if objections else next((one for one in _WEAKEST_FIRST if one in bases), None),
        objections,
        trial.rival,
        request=None if more else trial.request,
    )


def _can_be_seen(part: Part, case: Case) -> bool:
    """Whether an answer that is not among the pages' words could be read off a chart, counted, or be a rewording."""
    if part.kind == "yesno":
        return True
    if found := figure_of(part.said):
        axes = [axis for charts in case.names.charts.values() for axis in charts.axes]
        number = float(found[0].number) if re.fullmatch(r"\d{0,30}\.?\d{1,30}", found[0].number) else math.inf
        is_a_count = part.said.isdecimal() and number <= _MOST_COUNTED
        return is_a_count or (any(axis.reaches(number) for axis in axes) if axes else case.has_pictures())
    printed, words = terms.fold(" ".join(page.text for page in case.pages)), terms.terms(part.said)
    is_reworded = len(part.said.split()) >= _SENTENCE_WORDS and sum(
        one in printed for one in words
    ) >= 0.6 * len(words)
    is_a_look = part.said.islower() and part.said.isalpha()
    return is_reworded or is_a_look or case.has_pictures()


def _as_one_value(said: str, case: Case) -> Ruling:
    """The field is named by the question's own words, so a label that is just those needs no model to say so."""
    part, name = part_for(said, case), " ".join(terms.words(case.question)) or "answer"
    is_seen = not part.places and _can_be_seen(part, case)
    if is_seen and not part.source and case.sources:
        part = replace(part, source=case.sources[-1])
    is_handwritten = not part.places and any(text.unsure for text in case.texts)
    trial = Trial(said, {name: part}, {name: case.question}, case, may_be_unprinted=is_seen or is_handwritten)
    verdict = trial.verdicts[name]
    if part.places and verdict.place:
        answer, objections = scales.as_the_page_has_it(said, verdict.place, case)
        return _ruling(trial, answer, objections)
    ruling = _ruling(trial, said, [])
    is_misread = verdict.place is not None and verdict.place.match == "near" and not ruling.basis
    if (is_seen and not is_misread) or ruling.basis:
        return replace(ruling, support="visual", cited=trial.cited)
    unseen = Objection.of("not_printed", value=said)
    return replace(
        ruling, objections=[unseen if one.kind == "unprinted" else one for one in ruling.objections]
    )


def _as_a_list(said: str, case: Case) -> Ruling | None:
    parts = {f"#{at}": part_for(item, case) for at, item in enumerate(items_of(said))}
    if len(parts) < 2 or not all(part.places for part in parts.values()):
        return None
    return _ruling(Trial(said, parts, dict.fromkeys(parts, case.question), case, are_items=True), said, [])


def _in_any_order(trial: Trial, formula: Formula) -> Trial:
    """The label judge cannot tell the terms of a sum apart, so any order counts that gives the same result."""
    owners = {
        label: name for name in trial.parts if (place := trial.place_of(name)) for label in trial.names(place)
    }
    meant = {name: owners.get(label or "") for name, label in trial.choices.items()}
    if set(meant.values()) != set(trial.parts):
        return trial
    swapped = formula.value({name: formula.operands[owner or ""] for name, owner in meant.items()})
    if not math.isclose(swapped, formula.value({})):
        return trial
    return replace(trial, settled={owner or "": trial.choices[name] or "" for name, owner in meant.items()})


def _trial_of(said: str, formula: Formula, letters: Collection[str], case: Case) -> Trial:
    parts = {letter: part_for(formula.operands[letter], case) for letter in letters}
    negatives = [
        letter
        for letter, part in parts.items()
        if any(scales.in_its_line(place.spans[0]).sign == "-" for place in part.places[:12])
    ]
    shape = formula.in_letters(letters, negatives)
    wanted = {
        one: phrase("operand_wanted", letter=one, formula=shape, question=case.question) for one in letters
    }
    return Trial(said, parts, wanted, case, are_operands=True)


def _conversions(said: str, formula: Formula, case: Case) -> tuple[set[str], bool]:
    """The factors that are no operands, and whether they do no more than bring the operands to one scale."""
    uncited = {one for one, figure in formula.operands.items() if not source_of(figure, case)}
    if rescalings := uncited.intersection(formula.rescalings):
        rest = _trial_of(said, formula, [one for one in formula.operands if one not in rescalings], case)
        placed = ((part.said, rest.place_of(name)) for name, part in rest.parts.items())
        if (
            len({scales.operand_power(figure, place, case) for figure, place in placed if place} - {0, None})
            > 1
        ):
            return rescalings, True
    last = formula.conversion
    if last and last in uncited and (case.sources or not part_for(formula.operands[last], case).places):
        return {last}, False
    return set(), True


def _with_labels_settled(trial: Trial, formula: Formula, *, is_plain: bool) -> Trial:
    """Operands whose labels are the question's own words need no label judge."""
    places = [place for name in trial.parts if (place := trial.place_of(name))]
    is_open = trial.is_located and is_plain and not any(trial.choices.values())
    if is_open and are_named_by_the_question(places, trial.case):
        own = {name: trial.names(place)[0] for name, place in zip(trial.parts, places, strict=True)}
        return replace(trial, settled=own)
    return _in_any_order(trial, formula)


def _counted_twice(cited: Sequence[Cited]) -> Iterator[Objection]:
    for at, one in enumerate(cited):
        if any(one.place == other.place for other in cited[:at]):
            yield Objection.of("counted_twice", value=one.said)


def _as_computed(said: str, formula: Formula, case: Case) -> Ruling:
    case = replace(case, names_its_documents=True) if case.origins else case
    conversions, is_plain = _conversions(said, formula, case)
    trial = _trial_of(said, formula, [one for one in formula.operands if one not in conversions], case)
    parts, places = trial.parts, list(filter(None, map(trial.place_of, trial.parts)))
    trial = _with_labels_settled(trial, formula, is_plain=is_plain)
    if not trial.is_located:
        return replace(_ruling(trial, said, []), rival=None)
    cited = [one._replace(power=scales.operand_power(one.said, one.place, case)) for one in trial.cited]
    operands = dict(zip(parts, cited, strict=False))
    signed, slips = working.with_its_operands_signs(said, formula, operands)
    slips += working.percentage_objections(said, formula, operands, case.question)
    powers = {name: one.power for name, one in operands.items()}
    answer, objections = scales.with_its_operands_scale(signed, formula, powers, case)
    first = places[0].spans[0]
    is_money = isinstance(first, Value) and first.is_amount and "%" not in said
    marks = scales.currency_objections(said, first, case) if is_money else ()
    twice = [] if trial.request else list(_counted_twice(cited))[:1]
    ruling = _ruling(trial, answer, [*slips, *objections, *twice, *marks])
    return replace(ruling, support="computed", cited=cited, formula=formula.text) if ruling.cited else ruling


def _on_these_pages(said: str, case: Case) -> Ruling:
    printed = _as_one_value(said, case)
    spans = [span for one in printed.cited for span in one.place.spans]
    is_of_several_rows = len(spans) > 1 and (
        ";" in said or all(has_amounts(one.cell.neighbours) for one in spans)
    )
    if printed.support != "text" or is_of_several_rows or len({one.cell for one in spans}) < len(spans):
        printed = _as_a_list(said, case) or printed
    if not (formulas := formulas_for(said, case.calculations, case.question)):
        return printed
    computed = max((_as_computed(said, one, case) for one in formulas), key=lambda ruling: ruling.rank)
    is_only_printed = printed.support == "text" and printed.rank > computed.rank
    return printed if is_only_printed or (printed.basis and not computed.basis) else computed


def _of_one_answer(said: str, case: Case) -> Ruling:
    options = options_in(case.question)
    letter = letter_for(said, options) if len(said) < 4 else None
    tried = []
    for narrowed in case.narrowed:
        if letter:  # An option's letter stands or falls with its text.
            answers = [
                one | {"answer": options.get(letter_for(one["answer"], options) or "", one["answer"])}
                for one in case.answers
            ]
            narrowed = replace(narrowed, answers=answers)
        tried.append((_on_these_pages(options[letter] if letter else said, narrowed), narrowed))
        if tried[-1][0].support == "text" or tried[-1][0].formula:
            break
    ruling, narrowed = next((one for one in tried if one[0].cited), tried[0])
    ruling = with_its_documents_weighed(ruling, narrowed)
    return replace(ruling, answer=said) if letter else ruling


def assess(said: str, case: Case) -> Ruling | None:
    """None where it only says that the pages hold no answer. `N/A` by the label asked for is a value."""
    if not said.strip():
        return None
    ruling = _of_one_answer(said, case)
    if abstains(said) and not (
        ruling.support == "text"
        and not ruling.veto
        and any(case.asked.fit((one.label, 1)) >= 0.5 for one in ruling.cited)
    ):
        return None
    if ruling.objections and not ruling.rival:
        others = dict.fromkeys(one["answer"] for one in case.answers if differ(said, one["answer"]))
        found = (_of_one_answer(other, case) for other in others if not abstains(other))
        return replace(ruling, rival=next((one.cited[0] for one in found if one.support == "text"), None))
    return ruling
