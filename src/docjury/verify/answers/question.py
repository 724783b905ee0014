"""What a question asks for, as far as its words show."""

import re
from dataclasses import dataclass
from functools import cached_property

from docjury.languages.terms import quoted, with_whole_years
from docjury.values import dates
from docjury.verify.answers import vocabulary
from docjury.verify.answers.spots import years_in
from docjury.verify.answers.vocabulary import says, terms_of, words_of


@dataclass(frozen=True)
class Asked:
    text: str

    @cached_property
    def field(self) -> str | None:
        """The label that it quotes. Quotes may only describe a thing, unless it is called a field."""
        names = quoted(self.text)
        outside = self.text.replace(names[0], " ") if len(names) == 1 else ""
        return names[0] if says("field", outside) else None

    @cached_property
    def terms(self) -> frozenset[str]:
        if self.field:
            return vocabulary.field_terms(self.field)
        found = terms_of(with_whole_years(self.text)) | self.years
        return found - {f"fy{year}" for year in self.years}

    @cached_property
    def stems(self) -> frozenset[str]:
        """Its terms, and the single words of the fields among them."""
        return self.terms | frozenset(map(vocabulary.term_of, words_of(self.field or self.text)))

    @cached_property
    def years(self) -> frozenset[str]:
        return frozenset(years_in(self.text))

    @cached_property
    def names(self) -> frozenset[str]:
        """The terms of the capitalised names inside it, but not of an owner's, as in `for Acme` or `Acme's`."""
        found: set[str] = set()
        inner = self.text.partition(" ")[2]
        for name in re.finditer(r"(?:(\w+) +)??((?:\b[a-z]?[A-Z][\w.&-]*(?: +& +| +)?)+)(['’]s\b)?", inner):
            before = inner[: name.start(2)].split()[-2:]
            if not (name[3] or any(vocabulary.is_one_of("preposition", word) for word in before)):
                found |= terms_of(name[2])
        return frozenset() if self._is_all_capitalised else frozenset(found)

    @property
    def _is_all_capitalised(self) -> bool:
        """Then a capital letter marks no name."""
        return self.text.istitle() or self.text.isupper()

    @cached_property
    def measures(self) -> frozenset[str]:
        return frozenset(vocabulary.measures_in(self.text))

    @cached_property
    def keys(self) -> frozenset[str]:
        """The terms of its names and long numbers, by which it may pick a table's row."""
        text = "" if self._is_all_capitalised else self.text
        named = re.findall(r"(?<= )(?:[A-Z]\w{2,}|\d{4,})\b(?![.,]\d)", text)
        return frozenset(term for term in terms_of(" ".join(named)) if term[0] != "#") - self.years

    @cached_property
    def places(self) -> frozenset[str]:
        """The terms of a name after `in` or `to`, as in `sales in India`. It names a part, and not the owner."""
        found = re.finditer(r"(\w+) +((?:[A-Z][^\W\dA-Z]+\b(?!['’]s)[ -]?)+)(?![\w'’])", self.text)
        named = (name[2] for name in found if vocabulary.is_one_of("place", name[1]))
        return frozenset().union(*(terms_of(name) for name in named if not dates.whole(f"1 {name} 2000")))

    @cached_property
    def kind(self) -> str | None:
        """`date`, `moment`, `address`, `name` or `figure`, by the words up to its first preposition."""
        words = words_of(self.field or self.text)
        ends = vocabulary.find("preposition", words[1:])
        head = words[: ends.start + 1] if ends else words
        kinds = set(vocabulary.kinds_in(head))
        return kinds.pop() if len(kinds) == 1 and "and" not in head and "time" not in head else None

    def says(self, group: str) -> bool:
        """Whether it has a word of a group, outside what it quotes."""
        return says(group, re.sub(r"""["“][^"”]*["”]""", " ", self.text))
