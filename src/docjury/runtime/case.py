"""What the judge is given for a question: the pages that were read, and what the agents made of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from docjury.documents.store import PageStore, page_store
from docjury.documents.types import PageText
from docjury.layout.pictures import pictures
from docjury.layout.wide_notes import stored_with_a_note
from docjury.runtime.state import Work
from docjury.search import identity
from docjury.values.calculator import Calculation
from docjury.verify.questions.assessing import assess
from docjury.verify.questions.case import Case, Origin, Source
from docjury.verify.questions.ruling import Ruling
from docjury.verify.stored import pixels_of

_TITLE = 80


def _origins(state: Work, store: PageStore, pages: Sequence[int]) -> dict[int, Origin]:
    if not (collection := store.collection(state["source"]["sha256"])):
        return {}
    misfits = identity.misfits(store, collection, state["question"])
    if more := sorted({collection.member_at(page) for page in pages} - misfits.keys()):
        misfits = identity.misfits(store, collection, state["question"], tuple(more))

    def origin(page: int) -> Origin:
        (member, own), at = collection.origin(page), collection.member_at(page)
        opening = store.text(state["source"]["sha256"], page - own + 1).rows[:2]
        return Origin(member["name"], own, misfits[at], " ".join(row.text for row in opening)[:_TITLE])

    return {page: origin(page) for page in pages}


def case_of(state: Work, store: PageStore, pages: Iterable[int] | None = None) -> Case:
    """The question and all that is known of it, on `pages` or else on those read. This may run OCR."""
    sha = state["source"]["sha256"]
    texts = [store.text(sha, page) for page in sorted(state["pages_read"] if pages is None else pages)]
    collection = store.collection(sha)

    def others(page: int) -> Iterator[PageText]:
        own = (
            collection.pages_of(collection.member_at(page))
            if collection
            else range(1, state["source"]["pages"] + 1)
        )
        return stored_with_a_note(store, sha, own)

    return Case(
        state["question"],
        texts,
        state["readings"],
        state["calculations"],
        state.get("sources", ()),
        state.get("chosen_labels", ()),
        state.get("transcripts", ()),
        state.get("upheld"),
        has_pictures=lambda: any(pictures(store, sha, text) for text in texts),
        pixels=pixels_of(store, sha),
        locale=state["run_settings"].get("locale"),
        origins=_origins(state, store, [text.page for text in texts]),
        others=others,
        document=(store, sha),
    )


def ruling_on(
    answer: str, state: Work, calculations: Sequence[Calculation] = (), sources: Sequence[Source] = ()
) -> Ruling:
    """What the page makes of an answer that an agent has just given, whoever else gave it, for the next agent."""
    case = case_of(state, page_store(), {*state["shown"], *state["pages_read"]})
    sums, cited = [*case.calculations, *calculations], [*case.sources, *sources]
    return assess(answer, replace(case, answers=(), pixels=None, calculations=sums, sources=cited)) or Ruling(
        answer
    )


def page_notes(state: Work, store: PageStore) -> list[str]:
    """What the user should know of the pages that were read."""
    sha, notes = state["source"]["sha256"], []
    collection = store.collection(sha)
    for page in sorted(state["pages_read"]):
        name = f"{collection.origin(page)[0]['name']}: " if collection else ""
        notes += [name + note for note in store.text(sha, page).notes]
    return list(dict.fromkeys(notes))
