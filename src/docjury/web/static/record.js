// A file's records as a reviewer sees them: checks, fields, and tables with their sums.

import { badge, button, count, h, when, words } from "./dom.js";

const isOpen = (check) => check.outcome === "failed" && !check.reviewed_by;

/** All that can be chosen in an item, in order. A target's `open` says whether it awaits a decision. */
export function targetsOf(item) {
  return item.records.flatMap((own, record) => {
    const cells = [
      ...Object.entries(own.fields).map(([place, cell]) => ({ place, cell, label: item.question ?? words(place) })),
      ...Object.entries(own.tables).flatMap(([table, rows]) => rows.flatMap((row, at) =>
        Object.entries(row).map(([column, cell]) => ({
          place: `${table}.${at + 1}.${column}`, cell, table, row: at + 1, column,
          label: `${words(table)}, row ${at + 1}: ${words(column).toLowerCase()}`,
        })))),
    ];
    return [
      ...(own.duplicate_of ? [{ key: "duplicate", duplicate: own.duplicate_of, open: !own.duplicate_decided }] : []),
      ...cells.map((one) => ({ ...one, key: `value ${one.place}`, open: one.cell.status === "needs_review" })),
      ...own.checks.flatMap((failed, check) =>
        failed.outcome === "failed" && !item.question ? [{ key: `check ${check}`, check, failed, open: isOpen(failed) }] : []),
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

function grid(own, record, name, columns, actions) {
  const rows = own.tables[name], names = rows.length ? Object.keys(rows[0]) : Object.keys(columns);
  const tag = (cell, column) => (["number", "money"].includes(columns[column]) ? `${cell}.amount` : cell);
  const isSummed = (column) => own.checks.some((check) => check.rule.includes(`sum(${name}.${column}`));
  return h("div.grid", {},
    h("div.row.apart", {}, h("h3", {}, words(name)), button("Add a row", () => actions.addRow(record, name), { kind: "small" })),
    rows.length ? h("div.scrolls", {}, h("table", { "aria-label": words(name) },
      h("thead", {}, h("tr", {}, names.map((column) => h(tag("th", column), { scope: "col" }, words(column))))),
      h("tbody", {}, rows.map((row, at) => h("tr", {}, names.map((column) =>
        h(tag("td", column), {}, cellButton(record, `${name}.${at + 1}.${column}`, row[column])))))),
      names.some(isSummed) && h("tfoot", {}, h("tr", {}, names.map((column, at) => h(tag("td", column), {},
        isSummed(column) ? sum(rows.map((row) => row[column].value)) : !at && "Sum"))))))
      : h("p.soft", {}, "No rows."));
}

function checks(own, record) {
  const passed = own.checks.filter((check) => check.outcome === "passed");
  return [
    own.checks.map((check, at) => check.outcome === "failed" && chooser(isOpen(check) ? "flag.open" : "flag", `${record} check ${at}`,
      h("b", {}, check.reviewed_by ? `Fails, seen by ${check.reviewed_by}: ` : "Fails: "), check.detail)),
    passed.length > 0 && h("details", {}, h("summary", {}, `${count(passed.length, "check")} passed`),
      passed.map((check) => h("p.soft", {}, h("code", {}, check.rule), ` ${check.detail}`))),
  ];
}

function recordView(item, own, record, actions) {
  const [first, last] = [own.pages[0], own.pages.at(-1)];
  return h("div.record", {},
    !item.question && h("div.row.apart", {},
      h("div.row", {}, h("h3", {}, first === last ? `Page ${first}` : `Pages ${first} to ${last}`), badge(own.status)),
      h("div.row", {}, item.pages > 1 && button("Change the split", actions.split, { kind: "small" }),
        button("Duplicate of…", () => actions.duplicate(record), { kind: "small" }))),
    own.duplicate_of && chooser(own.duplicate_decided ? "flag" : "flag.open", `${record} duplicate`,
      h("b", {}, own.duplicate_decided ? "A duplicate of " : "Seems a duplicate of "), own.duplicate_of),
    h("dl.fields", {}, Object.entries(own.fields).map(([name, cell]) =>
      h("div", {}, h("dt", {}, item.question ? "Answer" : words(name)), h("dd", {}, cellButton(record, name, cell))))),
    Object.keys(own.tables).map((name) => grid(own, record, name, item.columns[name] ?? {}, actions)),
    !item.question && checks(own, record));
}

function logLine(decision) {
  const shown = (value) => (value && "answer" in Object(value) ? value.answer ?? "absent" : null);
  const change = decision.action === "correct" && `: ${shown(decision.old)} → ${shown(decision.new)}`;
  return h("li", {}, h("b", {}, words(decision.action)), ` ${decision.field ?? ""}`, change,
    h("span.soft", {}, ` ${decision.by}, ${when(decision.at)}`, decision.note && `: ${decision.note}`));
}

export const recordsView = (item, actions) => [
  item.records.map((own, record) => recordView(item, own, record, actions)),
  item.decisions.length > 0 && h("details.record", {}, h("summary", {}, count(item.decisions.length, "decision")),
    h("ol.log", {}, item.decisions.map(logLine))),
];
