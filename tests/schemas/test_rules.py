import datetime
from decimal import Decimal

import pytest

from docjury.errors import SchemaError
from docjury.schemas.loading import load_schema
from docjury.schemas.model import Key
from docjury.schemas.outcomes import outcome_of, outcomes
from docjury.schemas.record_values import RecordValues
from docjury.schemas.rules import formula_of, keys_named
from docjury.schemas.sentences import sentence

MONEY = ("a", "b", "c", "total", "paid", "amount_due", "totals.net", "P.O. if = 1", "from", "राशि")
FIELDS = dict.fromkeys(MONEY, "money") | {
    "date": "date",
    "due": "date",
    "kind": {"choices": ["bill", "credit"]},
}
TABLES = {
    "order.items": {"columns": dict.fromkeys(("price", "tax", "balance"), "money") | {"quantity": "number"}},
    "order.items.taxes": {"parent": "order.items", "path": ["taxes"], "columns": {"amount": "money"}},
    "fees": {"columns": {"value": {"type": "money", "path": []}}},
}


def schema_with(rule):
    return load_schema({"fields": FIELDS, "tables": TABLES, "rules": [rule]})


def typed(text):
    if text is None or text.isalpha():
        return text
    return datetime.date.fromisoformat(text) if text.count("-") == 2 else Decimal(text)


def record(fields=None, parents=None, fees=(), taxes=(), **items):
    columns = {("order.items", name): cells for name, cells in items.items()}
    columns |= {("fees", "value"): fees, ("order.items.taxes", "amount"): taxes}
    cells = {Key(name): typed(text) for name, text in (fields or {}).items()}
    cells |= {
        Key(name, table, at): typed(text)
        for (table, name), texts in columns.items()
        for at, text in enumerate(texts)
    }
    rows = {table: len(texts) for (table, _), texts in columns.items()}
    return RecordValues(cells, rows, {"order.items.taxes": parents or []})


def results(rule, values):
    return outcomes(rule, schema_with(rule), values)


@pytest.mark.parametrize(
    ("rule", "fields", "holds"),
    [
        ("a + b? = c", {"a": "1.00", "c": "1.01"}, [True]),
        ("a + b? = c", {"a": "1.00", "b": None, "c": "1.02"}, [False]),
        ("a + abs(b)? = c", {"a": "1.00", "b": "smudge", "c": "1.00"}, []),
        ("a + b = c", {"a": "1.00", "c": "1.00"}, []),
        ("a + b = c", {"a": "1", "b": "1", "c": "3"}, [False]),
        ("a - (b - c) = 0", {"a": "1", "b": "3", "c": "2"}, [True]),
        ("a ~ c", {"a": "1.00", "c": "1.04"}, [True]),
        ("a = c if b > 5 or a < c", {"a": "1", "b": "1", "c": "2"}, [True]),
        ("a / b = c", {"a": "1", "b": "0", "c": "2"}, []),
        ("a / 3 * 3 >= a", {"a": "1"}, [True]),
        ("a * 300 = c", {"a": "0.33", "c": "100.00"}, [True]),
        ("a * 300 = c", {"a": "0.33", "c": "102.00"}, [False]),
        ("round(a, 1) = c", {"a": "0.250", "c": "0.300"}, [True]),
        ("a = c", {"a": "1e999999", "c": "1"}, []),
        ("date + 30 = due", {"date": "2026-01-01", "due": "2026-02-01"}, [False]),
        ("due - date <= 30", {"date": "2026-01-01", "due": "2026-01-31"}, [True]),
        ('a < 0 if kind = "credit"', {"a": "1", "kind": "credit"}, [False]),
        ('a < 0 if kind = "credit"', {"a": "1", "kind": "bill"}, []),
        ("totals.net + `P.O. if = 1`? = from + राशि", dict.fromkeys(MONEY, "2"), [True]),
    ],
)
def test_rules_on_fields(rule, fields, holds):
    assert [one.holds for one in results(rule, record(fields))] == holds


def test_an_outcome_has_its_places():
    rule = "order.items.quantity * order.items.price + a? = total"
    values = record({"total": "7.00"}, quantity=[None, "2"], price=["1.00", "3.00"])
    [one] = results(rule, values)
    factors = (Key("quantity", "order.items", 1), Key("price", "order.items", 1))
    assert (one.places, one.result, one.factors) == ((*factors, Key("total")), (Key("total"),), factors)
    assert (one.row, one.holds, one.is_equation, one.left, one.right) == (1, False, True, 6, 7)
    assert one.rule == "order.items.quantity * order.items.price = total"
    assert [key.name for key in keys_named(rule, schema_with(rule))] == ["quantity", "price", "a", "total"]
    assert formula_of(f"{rule} if b or a = b") == rule.replace("?", "")


def test_a_table_within_rows():
    values = record({"total": "6"}, [0, 0, 2], taxes=["1", "2", "3"], tax=["3", "0", "2"])

    def by_row(rule):
        return [(one.row, one.holds) for one in results(rule, values)]

    assert by_row("sum(order.items.taxes.amount) = order.items.tax") == [(0, True), (2, False)]
    assert by_row("order.items.taxes.amount <= order.items.tax") == [(0, True), (1, True), (2, False)]
    assert by_row("previous(order.items.taxes.amount) < order.items.taxes.amount") == [(1, True)]
    assert by_row("sum(order.items.taxes.amount) = total") == [(None, True)]


CARRIED = "carried(order.items.balance, order.items.price, a) = order.items.balance"


@pytest.mark.parametrize("step", [1, -1])
def test_balances_in_either_order(step):
    values = record({"a": "10"}, price=["1", "2", "3", "4"][::step], balance=[None, "13", None, "20"][::step])
    assert [(one.holds, one.newest_first) for one in results(CARRIED, values)] == [(True, step < 0)] * 2


def test_trying_a_figure_leaves_the_record_as_it_is():
    rule, values = "sum(fees) + b? = total", record({"total": "5"}, fees=["1", "2"])
    tries = [{}, {Key("b"): Decimal(2)}, {}, {Key("value", "fees", 1): Decimal(4)}, {}]
    held = [outcome_of(rule, schema_with(rule), values.trying(one)).holds for one in tries]
    assert held == [False, True, False, True, False]


@pytest.mark.parametrize(
    "rule",
    [
        CARRIED,
        "carried(order.items.balance, order.items.price, a) >= 0",
        "previous(order.items.balance) >= order.items.price",
        "order.items.price <= sum(order.items.price)",
    ],
)
def test_work_grows_with_the_rows(rule, monkeypatch):
    looked_up, look_up = [], RecordValues.__getitem__
    monkeypatch.setattr(RecordValues, "__getitem__", lambda *given: looked_up.append(1) or look_up(*given))
    values = record({"a": "0"}, price=["1"] * 500, balance=["1", *[None] * 498, "500"])
    found = results(rule, values)
    assert found and all(one.holds for one in found)
    assert len(looked_up) + sum(len(one.places) for one in found) < 10 * 500


@pytest.mark.parametrize(
    ("rule", "values", "words"),
    [
        (
            "total - abs(paid) + a? = amount_due",
            record({"total": "120.00", "paid": "-20.00", "amount_due": "110.00"}),
            "The total, 120.00, less the amount paid, 20.00, should leave 100.00, but the amount due is 110.00.",
        ),
        (
            "total - paid = amount_due",
            record({"total": "120.50", "paid": "20.00", "amount_due": "110.5"}),
            "The total, 120.50, less the amount paid, 20.00, should leave 100.50, but the amount due is 110.50.",
        ),
        (
            "total = totals.net * 1.19",
            record({"total": "1190.00", "totals.net": "1000.00"}),
            "The totals net, 1,000.00, times 1.19 comes to the total, 1,190.00.",
        ),
        (
            "(total - paid) / 3 ~ amount_due",
            record({"total": "2.00", "paid": "1.00", "amount_due": "1.00"}),
            "(The total, 2.00, less the amount paid, 1.00) divided by 3 should come to about 0.3333, "
            "but the amount due is 1.00.",
        ),
        (
            "sum(order.items.price) = total",
            record({"total": "4"}, price=["1", "2"]),
            "The sum of the price column in the order items is 3, but the total is 4.",
        ),
        (
            CARRIED,
            record(price=["1", "2"], balance=["5", "8"]),
            "In row 2 of the order items, the previous balance, 5, plus the price, 2, should come to 7, "
            "but the balance is 8.",
        ),
        (
            "date + 1 <= due",
            record({"date": "2026-03-14", "due": "2026-03-01"}),
            "The date, 2026-03-14, plus 1, which is 2026-03-15, should be on or before the due, 2026-03-01.",
        ),
        ("0 = total", record({"total": "4"}), "The total is 4, but should be 0."),
    ],
)
def test_words(rule, values, words):
    assert [sentence(one, schema_with(rule)) for one in results(rule, values)] == [words]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("a / 0 = b", "divides by zero"),
        ("a / (1 - 1) = b", "divides by zero"),
        ("a = b if a / abs(2 * c - c - c) > 1", "divides by zero"),
        ("a / round(0.2) = b", "divides by zero"),
        ("date * 2 = due", "cannot work on a date and a number"),
        ("date + due = date", "cannot work on a date and a date"),
        ("date < total", "compares a date with a number"),
        ("sum(kind) = a", "kind has the type text"),
        ("round(a, 0.5) = b", "whole number of places"),
        ("1 = 2", "names no field"),
        ("a = b if not b", "says is not printed"),
        ("a = 1e999", "is not arithmetic"),
        ("a = True", "there is no field 'True'"),
        ('a = b if kind = "note"', "is never 'note', but: bill, credit"),
        ("order.items.price = fees.value", "compares rows of fees and order.items"),
        ("order.items.prize = a", "no column of order.items 'prize'. Did you mean price"),
        ("amount due = a", "backticks"),
        ("a" + "+a" * 900 + " = b", "more than 100 steps"),
    ],
)
def test_a_rule_that_can_never_be_worked_out(rule, message):
    with pytest.raises(SchemaError, match=f"rule 1 .*{message}"):
        schema_with(rule)


@pytest.mark.parametrize("divisor", ["max(a - b, 0)", "max(b - a, 0)", "(abs(a) - a)", "round(a / b)"])
def test_a_divisor_that_is_only_sometimes_zero(divisor):
    assert schema_with(f"c / {divisor} = 1").rules
