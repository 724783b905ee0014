"""Two people edit, undo and split at random while the job is run again, and a plain model says what must show."""

import json
import shutil
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import docjury
from docjury.errors import Conflict, ReviewError
from docjury.records.pointers import value_at
from docjury.records.record import Record
from tests.extraction import bills
from tests.review.conftest import column

ROWS = {
    "one": bills.ITEMS,
    "first": bills.ITEMS[:2],
    "second": [("Anchor", 1, "90.00"), ("Chain", 3, "7.00")],
}
PLACES = {"one": (2, 0), "first": (3, 0), "second": (3, 1)}
"""Each document's item and record. Item 1 is a copy of item 2, byte for byte."""
people, documents, numbers = (
    st.sampled_from(["clerk", "auditor"]),
    st.sampled_from(list(ROWS)),
    st.integers(0, 5),
)


class Office(RuleBasedStateMachine):
    def __init__(self, folder, run):
        super().__init__()
        self.folder, self.run, self.review = folder, run, docjury.open_review(folder / "out.jsonl")
        self.made, self.texts, self.runs = [], (f"Typed {at}" for at in count()), count()

    def expected(self):
        """Each document's customer and its rows, as pairs of an id and a description, and whether two are joined."""
        state = {
            name: {"customer": None, "rows": [[row[0]] * 2 for row in rows]} for name, rows in ROWS.items()
        }
        state["is_joined"] = False
        for one in self.made:
            one["change"](state)
        return state

    def decide(self, item, by, change, effect=lambda state: None, **more):
        before = self.review.item(item)["version"]
        (number,) = self.review.decide(item, [change], by=by, version=before)["made"]
        with pytest.raises(Conflict):
            self.review.decide(item, [change], by=by, version=before)
        self.made.append({"number": number, "by": by, "is_of_two": item == 3, "change": effect, **more})

    def edit(self, name, by, change, effect, **more):
        item, record = PLACES[name]
        if item != 3 or not self.expected()["is_joined"]:
            self.decide(item, by, change | {"record": record}, lambda state: effect(state[name]), **more)

    def row(self, name, number):
        rows = [row for row in self.expected()[name]["rows"] if row[1] != "removed"]
        return (number % len(rows) + 1, rows[number % len(rows)][0]) if rows else (0, None)

    @rule(name=documents, by=people)
    def correct_a_field(self, name, by):
        text = next(self.texts)
        self.edit(
            name,
            by,
            {"action": "correct", "place": "customer", "text": text},
            lambda own: own.update(customer=text),
        )

    @rule(name=documents, by=people, number=numbers, removes=st.booleans())
    def change_a_row(self, name, by, number, removes):
        (at, meant), text = self.row(name, number), "removed" if removes else next(self.texts)

        def effect(own):
            row = next(row for row in own["rows"] if row[0] == meant)
            row[1] = "removed" if row[1] == "removed" else text

        change = {"action": "correct", "place": f"line_items.{at}.description", "text": text}
        if meant:
            self.edit(
                name,
                by,
                {"action": "remove_row", "place": f"line_items.{at}"} if removes else change,
                effect,
                on=meant,
            )

    @rule(name=documents, by=people)
    def add_a_row(self, name, by):
        own = next(self.texts)
        change = {"action": "add_row", "place": "line_items.1"}
        self.edit(name, by, change, lambda state: state["rows"].insert(0, [own, None]), adds=own)

    @rule(by=people, joins=st.booleans())
    def split(self, by, joins):
        self.decide(
            3,
            by,
            {"action": "split", "starts": [1] if joins else [1, 2]},
            lambda state: state.update(is_joined=joins),
        )

    @rule(by=people, item=st.sampled_from([1, 2]), marks=st.booleans())
    def mark_a_copy(self, by, item, marks):
        self.decide(item, by, {"action": "duplicate", "text": ["one.pdf", "copy.pdf"][item - 1] * marks})

    @precondition(lambda self: self.made)
    @rule(by=people, item=st.sampled_from([2, 3]))
    def undo(self, by, item):
        own = [one for one in self.made if one["by"] == by and one["is_of_two"] == (item == 3)]
        if not own or any("on" in one and one["on"] == own[-1].get("adds") for one in self.made):
            with pytest.raises(ReviewError):
                self.review.decide(item, [{"action": "undo"}], by=by)
        else:
            self.review.decide(item, [{"action": "undo"}], by=by)
            self.made.remove(own[-1])

    @rule(deletes_the_pages=st.booleans())
    def run_again(self, deletes_the_pages):
        self.run(lessons=bool(next(self.runs) % 2))
        assert not self.review.item(3)["awaits_split"]
        written = [json.loads(line)["data"] for line in self.review.out.read_text().splitlines()]
        assert written == [one["data"] for item in (1, 2, 3) for one in self.review.item(item)["records"]]
        if deletes_the_pages:
            docjury.delete_runs(all=True)

    @invariant()
    def every_decision_is_where_it_was_meant(self):
        state, shown = self.expected(), {item: self.review.item(item)["records"] for item in (1, 2, 3)}
        assert [one["pages"] for one in shown[3]] == ([[1, 2]] if state["is_joined"] else [[1], [2]])
        rows = {name: [row[1] for row in state[name]["rows"] if row[1] != "removed"] for name in ROWS}
        for name, (item, record) in PLACES.items():
            if item == 3 and state["is_joined"]:
                assert sorted(map(str, column(shown[3][0], "description"))) == sorted(
                    map(str, rows["first"] + rows["second"])
                )
                assert shown[3][0]["fields"]["customer"]["status"] != "reviewed"
                continue
            customer = shown[item][record]["fields"]["customer"]
            assert column(shown[item][record], "description") == rows[name]
            assert (customer["value"] if customer["status"] == "reviewed" else None) == state[name][
                "customer"
            ]
        assert None in (shown[1][0]["duplicate_of"], shown[2][0]["duplicate_of"])
        records = [one for own in shown.values() for one in own]
        for record in records:
            for row in record["tables"]["line_items"]:
                if row["description"]["value"]:
                    assert value_at(record["data"], row["description"]["path"]) == row["description"]["value"]
        typed = list(map(Record.model_validate, records))
        doubts = [cell.status == "needs_review" for one in typed for _, cell in one.cells()]
        doubts += [check.is_open for one in typed for check in one.checks]
        doubts += [bool(one.duplicate_of and not one.duplicate_decided) for one in typed]
        assert self.review.queue()["open"] == sum(doubts)


def test_random_work_by_two_people(tmp_path, home):
    folder = tmp_path / "job"
    pages = {name: bills.invoice(f"HS-{at}", rows)[0] for at, (name, rows) in enumerate(ROWS.items())}
    shutil.copy(bills.pdf(folder / "in/one.pdf", pages["one"]), folder / "in/copy.pdf")
    bills.pdf(folder / "in/two.pdf", pages["first"], pages["second"])

    def run(lessons):
        chosen = {"extract": {"model": False, "lessons": lessons}}
        docjury.extract_batch(folder / "in", "invoice", folder / "out.jsonl", settings=chosen, report=False)

    run(lessons=True)
    start = {path: path.read_bytes() for path in folder.glob("out.*")}

    def office():
        (home / "decisions.sqlite").unlink(missing_ok=True)
        for path, content in start.items():
            path.write_bytes(content)
        return Office(folder, run)

    quick = settings(
        max_examples=6,
        stateful_step_count=14,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(office, settings=quick)
