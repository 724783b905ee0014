// A file's records as a reviewer sees them: checks, fields, and tables with their sums.

import { person } from "./api.js";
import { badge, button, count, h, select, when, words } from "./dom.js";
import { plainly } from "./wording.js";

/** What a failed check of each kind is called, where it is not about a sum. Those come before the values that they hold. */
export const HOLDS = {
  sorting: "Its kind is in doubt", bank_account: "A new bank account", lookup: "No match in your list", hidden_text: "Hidden text",
};
const isOpen = (check) => check.outcome === "failed" && !check.reviewed_by;

/** `seller.city` is a field within an object. A dot that no name follows, as in `P.O. number`, is part of the name. */
export const titleOf = (name) => words(name.replace(/(?<=[^.\s]{2})\.(?=\S)/g, " › "));

/** A table within another's rows has that one's name before its own. */
const parentOf = (own, name) =>
  Object.keys(own.tables).filter((other) => name.startsWith(`${other}.`)).sort((one, other) => other.length - one.length)[0];

/** For each row of a table, the number of the row that it stands in, if any. */
function parentRows(own, name) {
  const rowIn = (path) => path?.match(/^.*\/\d+(?=\/|$)/)?.[0], pathOf = (row) => rowIn(Object.values(row)[0]?.path);
  const above = own.tables[parentOf(own, name)]?.map(pathOf);
  return own.tables[name].map((row) => {
    const path = above && rowIn(pathOf(row)?.replace(/\d+$/, ""));
    // A list of lists has rows without cells, which only their index tells apart.
    return path && (above.indexOf(path) + 1 || Number(path.match(/\d+$/)) + 1);
  });
}

function cellsOf(own, table) {
  const parents = parentRows(own, table), inner = Object.keys(own.tables).filter((other) => parentOf(own, other) === table);
  return own.tables[table].flatMap((row, at) => Object.entries(row).map(([column, cell]) => ({
    place: `${table}.${at + 1}.${column}`, cell, table, row: at + 1, column, parent: parents[at], inner,
    label: `${titleOf(table)}, row ${at + 1}: ${titleOf(column).toLowerCase()}`,
  })));
}

/** All that can be chosen in an item, in order. A target's `open` says whether it awaits a decision. */
export function targetsOf(item) {
  return item.records.flatMap((own, record) => {
    const cells = [
      ...Object.entries(own.fields).map(([place, cell]) => ({ place, cell, label: item.question ?? titleOf(place) })),
      ...Object.keys(own.tables).flatMap((table) => cellsOf(own, table)),
    ];
    const failing = own.checks.flatMap((failed, check) =>
      failed.outcome === "failed" && !item.question ? [{ key: `check ${check}`, check, failed, open: isOpen(failed) }] : []);
    return [
      ...(own.duplicate_of ? [{ key: "duplicate", duplicate: own.duplicate_of, open: !own.duplicate_decided }] : []),
      ...failing.filter(({ failed }) => HOLDS[failed.kind]),
      ...cells.map((one) => ({ ...one, key: `value ${one.place}`, open: one.cell.status === "needs_review" })),
      ...failing.filter(({ failed }) => !HOLDS[failed.kind]),
    ].map((target) => ({ ...target, record, key: `${record} ${target.key}` }));
  });
}

/** Exact, as floating point would not be. */
function sum(values) {
  const parts = values.filter((value) => /^-?\d+(\.\d+)?$/.test(value)).map((value) => value.split("."));
  const digits = Math.max(0, ...parts.map(([, fraction = ""]) => fraction.length));
  const total = parts.reduce((held, [whole, fraction = ""]) => held + BigInt(whole + fraction.padEnd(digits, "0")), 0n);
  const text = (total < 0n ? -total : total).toString().padStart(digits + 1, "0");
  return (total < 0n ? "-" : "") + (digits ? `${text.slice(0, -digits)}.${text.slice(-digits)}` : text);
}

const MARKS = { needs_review: "?", reviewed: "✓" };
const chooser = (tag, key, ...children) => h(`button.${tag}`, { type: "button", tabindex: -1, "data-key": key }, children);

const cellButton = (record, place, cell) => chooser(`cell.is-${cell.status}`, `${record} value ${place}`,
  h("span.text", {}, cell.answer ?? "—"), h("span.mark", { "aria-hidden": "true" }, MARKS[cell.status]),
  h("span.unseen", {}, `, ${words(cell.status)}`));

function grid(own, record, name, columns, act) {
  const above = parentOf(own, name), parents = parentRows(own, name);
  const rows = own.tables[name], names = rows.length ? Object.keys(rows[0]) : Object.keys(columns);
  const tag = (cell, column) => (["number", "money"].includes(columns[column]) ? `${cell}.amount` : cell);
  const isSummed = (column) => own.checks.some((check) => check.rule.includes(`sum(${name}.${column}`));
  return h("div.grid", {},
    h("div.row.apart", {}, h("h3", {}, titleOf(name)), h("div.row", {},
      button("Add a row", () => act("addRow", { record, place: name }), { kind: "small" }),
      !above && button("Add from the page", () => act("placeRow", { record, place: name }), { kind: "small" }))),
    rows.length ? h("div.scrolls", {}, h("table", { "aria-label": titleOf(name) },
      h("thead", {}, h("tr", {}, above && h("th", { scope: "col" }, `${titleOf(above)} row`),
        names.map((column) => h(tag("th", column), { scope: "col" }, titleOf(column))))),
      h("tbody", {}, rows.map((row, at) => h("tr", {}, above && h("th", { scope: "row" }, parents[at]), names.map((column) =>
        h(tag("td", column), {}, cellButton(record, `${name}.${at + 1}.${column}`, row[column])))))),
      !above && names.some(isSummed) && h("tfoot", {}, h("tr", {}, names.map((column, at) => h(tag("td", column), {},
        isSummed(column) ? sum(rows.map((row) => row[column].value)) : !at && "Sum"))))))
      : h("p.soft", {}, "No rows."));
}

const flags = (own, record, areHolds) => own.checks.map((check, at) => check.outcome === "failed" && Boolean(HOLDS[check.kind]) === areHolds &&
  chooser(isOpen(check) ? "flag.open" : "flag", `${record} check ${at}`,
    h("b", {}, HOLDS[check.kind] ?? "Fails", check.reviewed_by ? `, accepted by ${check.reviewed_by}: ` : ": "), check.detail));

function checks(own, record) {
  const passed = own.checks.filter((check) => check.outcome === "passed");
  return [
    flags(own, record, false),
    passed.length > 0 && h("details", {}, h("summary", {}, `${count(passed.length, "check")} passed`),
      passed.map((check) => h("p.soft", { title: check.rule }, check.detail))),
  ];
}

/** A change is asked about first, so the list always shows what is stored. */
function kindChooser(item, own, record, act) {
  const kinds = { ...Object.fromEntries(item.schemas.map((name) => [name, words(name)])), none: "None of these" }, now = own.schema ?? "none";
  return h("label.row.soft", {}, "Read as", select(kinds, now, { class: "kind-of", onchange({ target }) {
    act("sort", { record, text: target.value });
    target.value = now;
  } }));
}

function recordView(item, own, record, act) {
  const [first, last] = [own.pages[0], own.pages.at(-1)];
  return h("div.record", {},
    !item.question && h("div.row.apart", {},
      h("div.row", {}, h("h3", {}, first === last ? `Page ${first}` : `Pages ${first} to ${last}`), badge(own.status),
        (item.schemas.length > 1 || !own.schema) && kindChooser(item, own, record, act)),
      h("div.row", {}, item.pages > 1 && button("Change the split", () => act("split"), { kind: "small" }),
        own.schema && [button("Turn the signs", () => act("turnSigns", record), { kind: "small", title: "Of every amount, where the page's were misread" }),
          button("Duplicate of…", () => act("duplicate", record), { kind: "small" })])),
    own.status === "skipped" && h("p.soft", {}, plainly(own.reason)),
    own.reminder_of && h("p.soft", {}, `A reminder of ${own.reminder_of}. It stays out of the totals.`),
    !item.question && flags(own, record, true),
    own.duplicate_of && chooser(own.duplicate_decided ? "flag" : "flag.open", `${record} duplicate`,
      h("b", {}, own.duplicate_decided ? "A duplicate of " : "Seems a duplicate of "), own.duplicate_of),
    h("dl.fields", {}, Object.entries(own.fields).map(([name, cell]) =>
      h("div", {}, h("dt", {}, item.question ? "Answer" : titleOf(name)), h("dd", {}, cellButton(record, name, cell)))),
    Object.entries(own.listed ?? {}).map(([name, text]) => h("div", {}, h("dt", {}, `${titleOf(name)} (your list)`), h("dd.listed", {}, text ?? "—")))),
    Object.keys(own.tables).map((name) => grid(own, record, name, item.columns_by_schema[own.schema]?.[name] ?? {}, act)),
    !item.question && checks(own, record));
}

function logLine(decision, act) {
  const { action, state, number, by } = decision;
  const shown = (value) => (value && "answer" in Object(value) ? value.answer ?? "absent" : null);
  const change = action === "correct" && `: ${shown(decision.old)} → ${shown(decision.new)}`;
  return h("li", {}, h("b", {}, words(action)), ` ${decision.field ?? ""}`, change, state !== "applied" && ` (${state})`,
    h("span.soft", {}, ` ${by}, ${when(decision.at)}`, decision.note && `: ${decision.note}`), " ",
    by === person().trim() && state !== "undone" && action !== "undo" && button("Take back", () => act("takeBack", number), { kind: "small" }));
}

/** `act` gets the name of what was asked for, and what goes with it. */
export const recordsView = (item, act) => [
  item.records.map((own, record) => recordView(item, own, record, act)),
  item.decisions.length > 0 && h("details.record", {}, h("summary", {}, count(item.decisions.length, "decision")),
    h("ol.log", {}, item.decisions.map((one) => logLine(one, act)))),
];
