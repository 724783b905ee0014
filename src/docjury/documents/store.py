"""The page store: each document and all that is derived from it, in one folder named by its content.

Every call is safe from many threads and processes. Passwords are kept in memory alone, and all that is
stored of a locked PDF is encrypted under its password.
"""

import base64
import hashlib
import io
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from PIL import Image

from docjury.documents import file_checks, pdf, recent
from docjury.documents.collection import Collection
from docjury.documents.laid_out import kinds
from docjury.documents.migrations import lacks_pages, view_of_a_locked_page
from docjury.documents.original import LAID_OUT, Original
from docjury.documents.passwords import Passwords
from docjury.documents.ranges import check_page
from docjury.documents.recent import Recent
from docjury.documents.types import WHOLE_PAGE, Box, DocumentInfo, PageSize, PageText, clipped
from docjury.errors import DocumentError, PasswordNeeded
from docjury.plumbing import disk
from docjury.plumbing.encryption import Key, is_sealed
from docjury.plumbing.home import home

FORMAT = 1
READER = 5
"""Raise this when pages are read differently: what is derived is then made again, and old images stay."""
_COLLECTION = "collection"
_CHANGED = "it changed while it was being read. Try again once it is saved."
_stores: dict[Path, "PageStore"] = {}
_RECORDS: Recent[Any] = Recent(1024)
_TEXTS: Recent[PageText] = Recent(64)
_JPEGS: Recent[bytes] = Recent(160)


def store_at(root: Path) -> "PageStore":
    """The process's one store for `root`, which is the one that knows the passwords given so far."""
    return _stores.get(root) or _stores.setdefault(Path(root), PageStore(root))


def page_store() -> "PageStore":
    """The store under DOCJURY_HOME."""
    return store_at(home() / "pages")


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        raise type(error)(f"Cannot read {name}: {error}") from None


@lru_cache(8)
def _collection(sha: str, folder: Path) -> Collection:
    listed = json.loads((folder / "members.json").read_bytes())
    return Collection(sha, listed["members"], listed["unreadable"], listed["is_one"])


@lru_cache(1024)
def _folder_in(home: Path, sha: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{64}", sha):
        raise DocumentError(f"{sha[:70]!r} is not the hash of a stored document or image.")
    return home / sha[:32]


class PageStore:
    def __init__(self, root: Path) -> None:
        self.root = Path(root)
        self._home = self.root / f"v{FORMAT}"
        self._passwords = Passwords()

    def add(
        self,
        source: str | Path | bytes | Image.Image,
        *,
        name: str | None = None,
        password: str | None = None,
    ) -> DocumentInfo:
        """Check a document and keep a copy of it, so that its runs outlive the original."""
        if isinstance(source, str | os.PathLike):
            source = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's own raises on "~$lock.pdf")
            shown, name = name or str(source), name or source.name
        elif isinstance(source, Image.Image):
            shown = name = name or Path(getattr(source, "filename", "") or "image").name
        elif isinstance(source, bytes | bytearray | memoryview):
            shown = name = name or "document"
        else:
            raise DocumentError(
                f"A document is a path, bytes or a Pillow image, not {type(source).__name__}."
            )
        name = name.encode(errors="replace").decode()
        with _naming(shown):
            if isinstance(source, Image.Image):
                source = file_checks.encoded(source)
            content = source if isinstance(source, Path) else bytes(source)
            facts = file_checks.examine(content, password, name)
            with disk.stream(content) as file:
                sha = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            facts = facts if facts.pages else self._laid_out(content, sha, facts)
            info = DocumentInfo(name=name, sha256=sha, pages=facts.pages)
            disk.make_folder(self._folder(sha))
            disk.once(self._folder(sha) / "info.json", lambda: self._keep(content, info, facts))
            if lacks_pages(self._record(sha)["pages"], facts.pages):
                disk.write(self._folder(sha) / "info.json", self._keep(content, info, facts))
        if facts.locked and password:
            self._passwords.remember(sha, password)
        return info

    def _laid_out(self, content: Path | bytes, sha: str, facts: file_checks.Facts) -> file_checks.Facts:
        """A file is laid out once, so that the boxes of stored evidence stay true."""
        if stored := disk.read(self._folder(sha) / "info.json"):
            record = json.loads(stored)
            return replace(facts, kind=record["kind"], pages=record["pages"])
        data = content if isinstance(content, bytes) else content.read_bytes()
        if hashlib.sha256(data).hexdigest() != sha:
            raise DocumentError(_CHANGED)
        kind, archive, pages = kinds.lay_out(data, facts.kind)
        disk.make_folder(self._folder(sha))
        disk.write(self._folder(sha) / LAID_OUT, archive)
        return replace(facts, kind=kind, pages=pages)

    def _keep(self, content: Path | bytes, info: DocumentInfo, facts: file_checks.Facts) -> bytes:
        digest = hashlib.sha256()
        with (
            disk.stream(content) as file,
            disk.replacing(self._folder(info["sha256"]) / "original") as copy,
        ):
            while block := file.read(2**20):
                digest.update(block)
                copy.write(block)
            if digest.hexdigest() != info["sha256"]:
                raise DocumentError(_CHANGED)
        return json.dumps({**info, **asdict(facts)}).encode()

    def add_collection(
        self,
        name: str,
        members: Sequence[DocumentInfo],
        unreadable: Sequence[str],
        is_one: bool,
        sha: str | None = None,
    ) -> DocumentInfo:
        """Stored documents as one, by default under the hash of their list. It holds no copy of them."""
        listed = json.dumps(
            {"format": FORMAT, "members": members, "unreadable": unreadable, "is_one": is_one}
        ).encode()
        sha = sha or hashlib.sha256(listed).hexdigest()
        info = DocumentInfo(name=name, sha256=sha, pages=sum(member["pages"] for member in members))
        disk.make_folder(self._folder(sha))
        disk.once(self._folder(sha) / "members.json", lambda: listed)
        record = {**info, "kind": _COLLECTION, "frames": [], "locked": False}
        disk.once(self._folder(sha) / "info.json", lambda: json.dumps(record).encode())
        return info

    def collection(self, sha: str) -> Collection | None:
        """None for a single document."""
        return _collection(sha, self._folder(sha)) if self._record(sha)["kind"] == _COLLECTION else None

    def origin(self, sha: str, page: int) -> tuple[str, int]:
        """The single document that has a page, and its number there."""
        if not (collection := self.collection(sha)):
            return sha, page
        check_page(page, self._record(sha)["pages"])
        member, own = collection.origin(page)
        return member["sha256"], own

    def kind(self, sha: str) -> str:
        return str(self._record(sha)["kind"])

    def is_locked(self, sha: str) -> bool:
        return bool(self._record(sha)["locked"])

    def info(self, sha: str) -> DocumentInfo:
        """The document under the name that it was first added with."""
        record = self._record(sha)
        return DocumentInfo(name=record["name"], sha256=sha, pages=record["pages"])

    def unlock(self, sha: str, password: str | None) -> None:
        """Make a stored document readable in this process, or raise `PasswordNeeded`."""
        record = self._record(sha)
        if record["locked"] and (password or sha not in self._passwords):
            with _naming(record["name"]):
                pdf.examine(self._folder(sha) / "original", password)
            self._passwords.remember(sha, password or "")

    def key(self, sha: str) -> Key | None:
        """What all that comes from a locked document must be encrypted with. None for any other."""
        if re.fullmatch(r"[0-9a-f]{64}", sha) and self._stamp(sha):
            self.unlock(sha, None)
        return next(iter(self._passwords.keys_of(sha)), None)

    @property
    def passwords(self) -> Passwords:
        """Also for what outlives a document's pages, as decisions do."""
        return self._passwords

    def unseal(self, sealed: bytes) -> bytes:
        """Decrypt with whichever password fits, or raise `PasswordNeeded`."""
        return self._passwords.unseal(sealed)

    def documents(self) -> list[str]:
        records = (disk.read(path) for path in self._home.glob(f"{'?' * 32}/info.json"))
        return sorted(json.loads(record)["sha256"] for record in records if record)

    def remove(self, sha: str) -> None:
        """Forget a document, its text and its images. It vanishes at once, even if deleting is cut short."""
        folder = self._folder(sha)
        self._passwords.pop(sha, None)
        recent.forget_all()
        pdf.close(folder / "original")
        with suppress(FileNotFoundError):
            folder.rename(folder.with_name(f"{os.urandom(8).hex()}.removed"))
        for removed in self._home.glob("*.removed"):
            shutil.rmtree(removed, ignore_errors=True)

    def text(self, sha: str, page: int) -> PageText:
        """The page's rows, from its text layer or else by OCR."""
        sha, own = self.origin(sha, page)
        record = self._record(sha)
        check_page(own, record["pages"])

        def read() -> PageText:
            stored = self.derived(sha, f"text-{own}", lambda original: original.read(own).as_json())
            return PageText.from_json(page, stored)

        return read() if record["locked"] else _TEXTS.get((self._stamp(sha), own, page), read)

    def attached_xml(self, sha: str) -> list[bytes]:
        return list(map(base64.b64decode, self.derived(sha, "xml", Original.attached_xml)))

    def image(self, sha: str, page: int, size: PageSize) -> str:
        """The id of the upright page's image."""
        return self._view(sha, page, WHOLE_PAGE, size, zoom=False)

    def awaits_ocr(self, sha: str, page: int) -> bool:
        """Whether the page's text has yet to be read, and will take OCR."""
        sha, page = self.origin(sha, page)
        if self.has(sha, f"text-{page}"):
            return False
        return bool(self.derived(sha, f"scanned-{page}", lambda original: None in original.survey([page])))

    def image_as_saved(self, sha: str, page: int, size: PageSize) -> str:
        """The id of the page's image without waiting for its text, which says which way up it is."""
        return self._view(sha, page, WHOLE_PAGE, size, zoom=False, turn=0)

    def crop(self, sha: str, page: int, box: Sequence[float], size: PageSize, turn: int | None = None) -> str:
        """The id of a part of the upright page, cut from its full resolution. A known `turn` saves waiting for OCR."""
        part = clipped(box)
        if part[0] >= part[2] or part[1] >= part[3]:
            raise DocumentError(
                f"The box {list(box)} holds nothing. Give left, top, right, bottom as fractions of the page."
            )
        return self._view(sha, page, part, size, zoom=True, turn=turn)

    def picture(self, sha: str, page: int, size: PageSize) -> Image.Image:
        """The page as the model sees it."""
        return Image.open(io.BytesIO(self.image_bytes(self.image(sha, page, size)))).convert("RGB")

    def image_bytes(self, image_id: str) -> bytes:
        """An image as a JPEG file."""
        if self._stamp(image_id):
            sha, name = self._record(image_id)["sha256"], image_id[32:]
            if recipe := self._read(sha, f"{name}.view"):
                return _JPEGS.get(image_id, lambda: self._redrawn(sha, recipe))
            if data := self._read(sha, f"{name}.jpg"):
                return data
        raise DocumentError(f"The image {image_id[:12]} is no longer stored. Ask the question again.")

    def data_url(self, image_id: str) -> str:
        return "data:image/jpeg;base64," + base64.b64encode(self.image_bytes(image_id)).decode()

    def original(self, sha: str) -> Original:
        """The stored file of a single document. Raises `PasswordNeeded`."""
        self.unlock(sha, None)
        record = self._record(sha)
        return Original(
            self._folder(sha) / "original", record["kind"], record["frames"], self._passwords.latest(sha)
        )

    def derived(self, sha: str, name: str, make: Callable[[Original], Any]) -> Any:
        """JSON that is made once from a document, and removed with it."""
        name = f"{name}.r{READER}"
        record = self._record(sha)

        def made() -> bytes:
            original = self.original(sha)
            with _naming(record["name"]):
                return json.dumps(make(original), separators=(",", ":")).encode()

        if not (data := self._read(sha, f"{name}.json")):
            path, seal = self._destination(sha, f"{name}.json")
            data = disk.once(path, lambda: seal(made()))
        return json.loads(self.unseal(data) if is_sealed(data) else data)

    def has(self, sha: str, name: str) -> bool:
        return any(path.exists() for path in self._places(sha, f"{name}.r{READER}.json"))

    def _places(self, sha: str, name: str) -> list[Path]:
        """Where a derived file may be. Under its sealed name for each known password, or in the clear."""
        hidden = (f"{key.disguise(name)}.sealed" for key in self._passwords.keys_of(sha))
        return [self._folder(sha) / each for each in (*hidden, name)]

    def _read(self, sha: str, name: str) -> bytes:
        """Empty if there is no such file."""
        data = next(filter(None, map(disk.read, self._places(sha, name))), b"")
        return self.unseal(data) if is_sealed(data) else data

    def _destination(self, sha: str, name: str) -> tuple[Path, Callable[[bytes], bytes]]:
        """Where a new derived file goes, and what its content must pass through."""
        key = self.key(sha)
        return self._places(sha, name)[0], key.seal if key else bytes

    def _folder(self, sha: str) -> Path:
        """An image's id is half of its document's hash and half of its own, so both lead here."""
        return _folder_in(self._home, sha)

    def _stamp(self, sha: str) -> tuple[str, int, int] | None:
        """It changes if any process stores the document anew, and is None if it is not stored."""
        path = f"{self._folder(sha)}/info.json"
        with suppress(FileNotFoundError):
            status = os.stat(path)  # noqa: PTH116 (making a Path takes longer than the call)
            return (path, status.st_ino, status.st_mtime_ns) if status.st_size else None
        return None

    def _record(self, sha: str) -> Any:
        if stamp := self._stamp(sha):
            with suppress(FileNotFoundError):
                return _RECORDS.get(stamp, lambda: json.loads(Path(stamp[0]).read_bytes()))
        raise DocumentError(f"The document {sha[:12]} is not in the page store. Give its file again.")

    def _redrawn(self, sha: str, recipe: bytes) -> bytes:
        page, size, turn, box, zoom = json.loads(recipe)
        with _naming(self._record(sha)["name"]):
            return self.original(sha).as_jpeg(page, PageSize(*size), turn, tuple(box), zoom=zoom)

    def _view(
        self, sha: str, page: int, box: Box, size: PageSize, *, zoom: bool, turn: int | None = None
    ) -> str:
        sha, page = self.origin(sha, page)

        def draw(original: Original) -> str:
            data = original.as_jpeg(page, size, turn or 0, box, zoom=zoom)
            digest = hashlib.sha256(data).hexdigest()[:32]
            name = f"{digest}.jpg"
            if original.kind == "PDF":  # It is quickly drawn again, so only the way to do that is stored.
                _JPEGS.get(sha[:32] + digest, lambda: data)
                name, data = f"{digest}.view", json.dumps([page, astuple(size), turn, box, zoom]).encode()
            path, seal = self._destination(sha, name)
            disk.write(path, seal(data))
            return sha[:32] + digest

        key = hashlib.sha256(repr((box, size.pixels, size.side, zoom)).encode()).hexdigest()[:16]
        try:
            turn = self.text(sha, page).turn if turn is None else turn
        except PasswordNeeded:
            if earlier := view_of_a_locked_page(self._folder(sha), page, key):
                return earlier
            raise
        return str(self.derived(sha, f"view-{page}-{key}-{turn}", draw))
