"""What `verify` is given: the question, the pages that were read, and what the agents made of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from docjury.documents.confirm import conflicts
from docjury.documents.store import PageStore, page_store
from docjury.layout.pictures import pictures
from docjury.runtime.state import Work
from docjury.search import identity
from docjury.values.calculator import Calculation
from docjury.verify.answers.types import Case, Finding, Origin, Support, Verdict, Veto
from docjury.verify.answers.verdict import assess, says_absent, verify
from docjury.verify.calibration import UNFITTED, Calibration


def _origins(state: Work, store: PageStore, pages: Sequence[int]) -> dict[int, Origin]:
    if not (collection := store.collection(state["source"]["sha256"])):
        return {}
    misfits = identity.misfits(store, collection, state["question"])
    if more := sorted({collection.member_at(page) for page in pages} - misfits.keys()):
        misfits = identity.misfits(store, collection, state["question"], tuple(more))
    places = {page: collection.origin(page) for page in pages}
    return {
        page: Origin(member["name"], own, misfits[collection.member_at(page)])
        for page, (member, own) in places.items()
    }


def case_of(state: Work, store: PageStore, pages: Iterable[int] | None = None) -> Case:
    """The question and all that is known of it, on `pages` or else on those read. This may run OCR."""
    sha = state["source"]["sha256"]
    texts = [store.text(sha, page) for page in sorted(state["pages_read"] if pages is None else pages)]
    return Case(
        state["question"],
        texts,
        state["readings"],
        state["calculations"],
        state.get("upheld"),
        pictures={text.page: pictures(store, sha, text) for text in texts},
        transcripts=state.get("transcripts", ()),
        trusts_agreement=state["run_settings"].get("trust_agreement", True),
        locale=state["run_settings"].get("locale"),
        origins=_origins(state, store, [text.page for text in texts]),
    )


def verdict_on(
    answer: str | None,
    case: Case,
    state: Work,
    store: PageStore,
    calibration: Calibration,
    doubt: str | None = None,
) -> Verdict:
    """The verdict, once the words that it cites have been checked against the pixels. This runs OCR."""
    verdict = verify(answer, case, calibration, doubt)
    checked = _with_conflicts(case, verdict.support, state, store)
    return verify(answer, checked, calibration, doubt) if checked.conflicts else verdict


def verdict_so_far(state: Work) -> Verdict:
    """The verdict on the current answer, for a node that may supply a missing witness. This runs OCR."""
    store = page_store()
    return verdict_on(state["answer"], case_of(state, store), state, store, UNFITTED)


class Standing(NamedTuple):
    support: Support
    finding: Finding

    @property
    def rank(self) -> int:
        """0 for an answer that the page does not support, 1 with a veto, 2 without, and 3 with a witness in code."""
        return (
            0 if self.support.kind == "none" else 1 if self.finding.veto else 2 + bool(self.finding.witness)
        )


def standing_of(answer: str, calculations: Sequence[Calculation], state: Work, store: PageStore) -> Standing:
    """What the page makes of an answer that an agent has just given, for the next agent to use."""
    pages = {*state["shown"], *state["pages_read"]}
    case = replace(case_of(state, store, pages), calculations=[*state["calculations"], *calculations])
    support, finding = assess(answer, case)
    absent = support.kind == "none" or says_absent(answer, support)
    return Standing(Support(), Finding()) if absent else Standing(support, finding)


def veto_on(answer: str, calculations: Sequence[Calculation], state: Work, store: PageStore) -> Veto | None:
    return standing_of(answer, calculations, state, store).finding.veto


def _with_conflicts(case: Case, support: Support, state: Work, store: PageStore) -> Case:
    pages, sha = {text.page: text for text in case.pages}, state["source"]["sha256"]
    cited = support.evidence if support.kind != "visual" else []
    found = [one for item in cited for one in conflicts(store, sha, pages[item["page"]], item["box"])]
    return replace(case, conflicts=found)


def page_notes(state: Work, store: PageStore) -> list[str]:
    """What the user should know of the pages that were read."""
    sha, notes = state["source"]["sha256"], []
    collection = store.collection(sha)
    for page in sorted(state["pages_read"]):
        name = f"{collection.origin(page)[0]['name']}: " if collection else ""
        notes += [name + note for note in store.text(sha, page).notes]
    return list(dict.fromkeys(notes))
