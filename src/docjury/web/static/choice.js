// The card for what is chosen in a review: what it rests on or why it is in doubt, and what can be decided.

import { badge, button, dialog, h, table } from "./dom.js";
import { titleOf } from "./record.js";
import { BASES, plainly } from "./wording.js";

const KEYS = [
  ["Enter or A", "Accept, and go to the next doubt"], ["R", "Take the rival reading"],
  ["E, a digit or a sign", "Type the value. Enter saves, and Escape does not"], ["X", "It is absent, or no duplicate"],
  ["N and P", "Next and previous doubt"], ["Arrows", "Move among all the values"], ["U or Ctrl+Z", "Undo your last decision"],
  ["I and Delete", "Add a row below this one, and remove this one"], ["[ and ]", "Turn the page"],
  ["Z, O and W", "Zoom in, zoom out, and the whole page"], ["Click or drag on the page", "Take what is printed there"],
];
export const showKeys = () => dialog("Keys", table(["Key", "What it does"], KEYS));

const shownValue = (tag, { answer, value }) =>
  h(tag, {}, answer ?? h("span.soft", {}, "No value"), value && value !== answer && h("small.soft", {}, ` read as ${value}`));

function whereIs(answer, place) {
  if (answer == null) return "The document is said to have none.";
  if (!place?.page) return "It was not found on a page.";
  return [`On page ${place.page}`, place.quote && place.quote !== answer && `, in “${place.quote}”`];
}

function readings(cell, choice) {
  const side = (tag, heading, value, where, take) => h(tag, {}, h("h3", {}, heading), value, h("small.soft", {}, where), take);
  return h("div.readings", {},
    side("div.reading", "This reading", shownValue("p.chosen-value", cell), whereIs(cell.answer, cell.evidence[0]),
      choice("Accept", "accept", "↵", "primary")),
    side("div.reading.rival", "The rival", shownValue("p.rival-value", cell.rival), whereIs(cell.rival.answer, cell.rival),
      choice("Take the rival", "rival", "R")));
}

function valueCard(target, record, choice) {
  const { cell } = target, { value, status, reason, rival, basis, reviewed_by: by } = cell;
  const sums = status === "needs_review" && /^-?[\d.]+$/.test(value) ? record.checks.filter((one) => one.outcome === "failed" && !one.reviewed_by) : [];
  return [
    h("div.row.apart", {}, h("h2", {}, target.label), badge(status, by && `Reviewed by ${by}`)),
    rival ? readings(cell, choice) : shownValue("p.chosen-value", cell),
    basis && h("p.basis", {}, BASES[basis]),
    reason && h("p.reason", {}, plainly(reason)),
    sums.filter((one) => !reason?.includes(one.detail)).slice(0, 1).map((one) => h("p.reason", {}, one.detail)),
    h("div.row", {}, !rival && choice("Accept", "accept", "↵", "primary"), choice("Type", "type", "E"), choice("Absent", "absent", "X")),
    target.row && h("div.row", {},
      choice("Add a row above", "rowAbove", null, "small"), choice("Add a row below", "rowBelow", "I", "small"),
      target.inner.map((name) => choice(`Add to its ${titleOf(name.slice(target.table.length + 1)).toLowerCase()}`, "rowWithin", null, "small", name)),
      choice("Remove the row", "removeRow", "Del", "small")),
  ];
}

function checkCard({ failed }, choice) {
  const isAwaited = failed.rule === "split";
  return [
    h("h2", {}, isAwaited ? "It has yet to be read so" : "A check fails"), h("p.reason", {}, failed.detail),
    !isAwaited && h("p.soft", {}, h("code", {}, failed.rule)),
    failed.reviewed_by ? h("p.soft", {}, `${failed.reviewed_by} has accepted that the document itself fails it.`)
      : !isAwaited && [h("p.soft", {}, "Correct the value that was misread. The check stays open until it passes, or you accept that it fails."),
        h("div.row", {}, choice("The document itself is wrong…", "accept", "↵"))],
  ];
}

/** `act` gets the name of what was asked for, and what goes with it. */
export function choiceCard(target, record, act) {
  const choice = (label, name, key, kind, given) => button(label, () => act(name, given), { key, kind });
  if (target.cell) return valueCard(target, record, choice);
  if (target.failed) return checkCard(target, choice);
  return [h("h2", {}, "Is it a duplicate?"), h("p", {}, `It has the bytes, or the issuer and number, of ${target.duplicate}.`),
    h("div.row", {}, choice("It is a duplicate", "accept", "↵", "primary"), choice("It is not", "absent", "X"))];
}

export const typingCard = (target, input, act) => [
  h("h2", {}, target.label), input,
  h("div.row", {}, button("Save", () => act("save"), { kind: "primary", key: "↵" }), button("Cancel", () => act("cancel"), { key: "Esc" })),
];

export const placingCard = (name, act) => [
  h("h2", {}, `A new row of ${titleOf(name).toLowerCase()}`), h("p", {}, "Click its line on the page."),
  h("div.row", {}, button("Cancel", () => act("cancel"), { key: "Esc" })),
];
