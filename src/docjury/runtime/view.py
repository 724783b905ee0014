"""What of the document goes into a prompt, and how that shrinks when the prompt does not fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from docjury.documents.types import Box, PageSize, PageText
from docjury.plumbing.printing import one_line
from docjury.prompts import phrase
from docjury.runtime.messages import image_part, opening, section
from docjury.runtime.state import Turn, Work
from docjury.runtime.workspace import Workspace
from docjury.search.entries import entries
from docjury.search.excerpt import excerpt
from docjury.serving.protocol import Message, Request
from docjury.verify.questions.case import Case, Given

Rows = Literal["best", "other", "key", "entries"]
"""Which text: as much as fits, the next best rows, only the very best, or the labelled values that suit."""


@dataclass(frozen=True)
class View:
    images: bool = True
    text: bool = True
    attachments: tuple[str, ...] = ()
    """Crops and other pages, by image id. They follow the shared part, so the cache still holds."""
    rows: Rows = "best"
    pages: tuple[int, ...] = ()
    """Other pages than those that the run is showing."""
    as_saved: bool = False
    """Show the pages without waiting to learn which way up they are."""
    skim: tuple[int, ...] | None = None
    """For a sweep, which of `pages` get an image. A page counts as shown only with that, or with all its text."""
    bare: bool = False
    """Only the images and the role's words, for a model that was trained on a layout of its own."""
    region: Box | None = None
    """The part of each page that its image shows, for one of several documents on a sheet."""


PAGES = View()
IMAGE_ALONE = View(text=False)
TEXT_ALONE = View(images=False)
BLIND = View(images=False, text=False)


@dataclass(frozen=True)
class Squeeze:
    text: float
    pages: float
    side: float
    note: str


SQUEEZES = (
    Squeeze(1, 1, 1, ""),
    Squeeze(0.5, 1, 1, "half of the page text"),
    Squeeze(0.25, 0.5, 1, "a quarter of the page text and half of the pages"),
    Squeeze(0.125, 0, 1, "one page and an eighth of the page text"),
    Squeeze(0, 0, 0.7, "one smaller page, without its text or any crop"),
    Squeeze(0, 0, 0.5, "one page at half size, without its text or any crop"),
)


def _part(text: PageText, question: str, room: int, rows: Rows, gap: str) -> str:
    if rows == "entries":
        case = Case(question, [text])
        return "\n".join(f"{one.label}: {one.value}" for one in entries(case.names, case.asked))[:room]
    if rows == "key":
        room = min(room, max(160, room // 8))
    return excerpt(text, question, room, skip=int(rows == "other"), gap=gap)


def _excerpts(space: Workspace, state: Work, pages: Sequence[int], room: int, rows: Rows) -> dict[int, str]:
    """Each page gets an equal part of the room, and what a short page leaves goes to the longer ones."""
    texts = sorted(
        (space.store.text(state["source"]["sha256"], page) for page in pages), key=lambda t: len(t.text)
    )
    chosen, wanted = {}, " ".join([state["question"], *state.get("searches", ())])
    gap = space.prompts.render("lines_left_out")
    for done, text in enumerate(texts):
        chosen[text.page] = _part(text, wanted, room // (len(texts) - done), rows, gap)
        room = max(0, room - len(chosen[text.page]))
    return {page: text for page, text in chosen.items() if text}


def _whole_texts(space: Workspace, state: Work, pages: Sequence[int], room: int) -> dict[int, str]:
    chosen = {}
    for page in pages:
        if 0 < len(text := space.store.text(state["source"]["sha256"], page).text) <= room:
            chosen[page], room = text, room - len(text)
    return chosen


def turns_as_text(turns: Sequence[Turn]) -> str:
    said = (
        phrase("turn", question=one["question"], answer=one["answer"] or phrase("no_answer")) for one in turns
    )
    return "\n".join(said)


def _setting(space: Workspace, state: Work, view: View, pages: Sequence[int]) -> Iterator[str]:
    """What a reader must know beside the pages: which files they are from, and what went before."""
    if collection := space.store.collection(state["source"]["sha256"]):
        for page in pages:
            member, own = collection.origin(page)
            yield phrase("page_origin", page=page, own=own, name=one_line(member["name"][-200:], 200))
    if state.get("turns"):
        yield space.prompts.render("earlier_turns", turns=turns_as_text(state["turns"]))
    beside = state.get("beside")
    if (
        beside is not None
        and len(beside) + len(state["shown"]) < state["source"]["pages"]
        and view.skim is None
        and (advice := space.prompts.render("part_of_a_whole"))
    ):
        yield section("learnt_heading", "\n".join(state["learnt"])).strip()
        yield advice


class Composed(NamedTuple):
    messages: list[Message]
    pages: list[int]
    given: Given | None
    """The kind of evidence that the prompt holds. None if it holds nothing of the document."""


def _contents(
    space: Workspace, state: Work, view: View, pages: list[int], share: float
) -> tuple[list[int], dict[int, str]]:
    """The pages that go as images, and the texts that fit this share of the usual room."""
    room = int(space.profile.limits.page_text_chars * share) if view.text else 0
    if view.skim is not None:
        imaged = [page for page in pages if page in view.skim]
        texts = _whole_texts(space, state, [*(page for page in pages if page not in imaged), *imaged], room)
        imaged = imaged if imaged or texts else pages[:1]
    else:
        imaged = pages if view.images else []
        texts = _excerpts(space, state, state.get("beside") or [], 2 * room // 3, view.rows) if room else {}
        texts |= (
            _excerpts(space, state, pages, room - sum(map(len, texts.values())), view.rows) if room else {}
        )
    return imaged, texts


def _given(view: View, *, has_text: bool, is_enlarged: bool) -> Given:
    if has_text:
        return "text" if view.images else "text_only"
    return "zoom" if is_enlarged else "image"


def compose(space: Workspace, state: Work, view: View, level: int, words: str) -> Composed:
    """The first message of a prompt, and what it shows. This may render pages and run OCR."""
    squeeze = SQUEEZES[level]
    pages = sorted(state["shown"][: max(1, round(len(state["shown"]) * squeeze.pages))])
    full = space.page_size
    size = PageSize(
        full.pixels and int(full.pixels * squeeze.side**2), full.side and int(full.side * squeeze.side)
    )
    imaged, texts = _contents(space, state, view, pages, squeeze.text)
    draw = space.store.image_as_saved if view.as_saved else space.store.image
    sha, region = state["source"]["sha256"], view.region
    images = [
        space.store.crop(sha, page, region, size) if region else draw(sha, page, size) for page in imaged
    ]
    pages = sorted({*imaged, *texts})
    text = "\n".join(
        space.prompts.render("page_text", page=page, text=texts[page].replace("</page_text>", ""))
        for page in sorted(texts)
    )
    given = (
        _given(view, has_text=bool(text), is_enlarged=bool(view.attachments and squeeze.text))
        if text or images
        else None
    )
    if images and state["source"]["pages"] > 1 and not view.bare:
        listed = ", ".join(map(str, imaged))
        text = f"{space.prompts.render('page_numbers', pages=listed, count=state['source']['pages'])}\n{text}".strip()
    if given and not view.bare:
        text = "\n".join(filter(None, [text, *_setting(space, state, view, pages)]))
    messages = opening("" if view.bare else space.prompts.render("opening"), images, text, words)
    if squeeze.text:
        messages[0]["content"] += map(image_part, view.attachments)
    return Composed(messages, pages, given)


def shorten(text: str, keep: float) -> str:
    """Cut the middle out of a role's words, whose question leads and whose instruction ends them."""
    half = int(len(text) * keep / 2)
    return text if keep >= 1 or len(text) < 2000 else f"{text[:half]}\n{phrase('left_out')}\n{text[-half:]}"


def with_pixels(space: Workspace, request: Request) -> Request:
    """The request as it is sent: image ids become data URLs."""
    first, *rest = request.messages
    parts = [
        image_part(space.store.data_url(part["image_url"]["url"])) if part["type"] == "image_url" else part
        for part in first["content"]
    ]
    return replace(request, messages=[{**first, "content": parts}, *rest])
