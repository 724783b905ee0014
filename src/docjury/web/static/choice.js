// The card for what is chosen in a review: what it rests on or why it is in doubt, and what can be decided.

import { badge, button, dialog, h, table, words } from "./dom.js";
import { HOLDS, titleOf } from "./record.js";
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
  // The reason of a value that a failed check is about says so already.
  const sums = status === "needs_review" && /^-?[\d.]+$/.test(value)
    ? record.checks.filter((one) => one.outcome === "failed" && !one.reviewed_by && !HOLDS[one.kind] && !one.places?.includes(cell.path)) : [];
  return [
    h("div.row.apart", {}, h("h2", {}, target.label), badge(status, by && `Reviewed by ${by}`)),
    rival ? readings(cell, choice) : shownValue("p.chosen-value", cell),
    basis && h("p.basis", {}, BASES[basis]),
    reason && h("p.reason", {}, plainly(reason)),
    sums.slice(0, 1).map((one) => h("p.reason", {}, one.detail)),
    h("div.row", {}, !rival && choice("Accept", "accept", "↵", "primary"), choice("Type", "type", "E"), choice("Absent", "absent", "X")),
    target.row && h("div.row", {},
      choice("Add a row above", "rowAbove", null, "small"), choice("Add a row below", "rowBelow", "I", "small"),
      target.inner.map((name) => choice(`Add to its ${titleOf(name.slice(target.table.length + 1)).toLowerCase()}`, "rowWithin", null, "small", name)),
      choice("Remove the row", "removeRow", "Del", "small")),
  ];
}

/** In groups of four, with the groups marked in which it differs from the `other`. */
function iban(own, other = own) {
  const [groups, theirs] = [own, other].map((one) => one.replaceAll(" ", "").match(/.{1,4}/g));
  return h("p.iban", {}, groups.map((group, at) => [group === theirs[at] ? group : h("mark", {}, group), " "]));
}

export const accountsOf = ({ quotes: [unknown], known = [] }) => h("div.readings", {},
  h("div.reading", {}, h("h3", {}, "On this document"), iban(unknown, known[0])),
  h("div.reading.rival", {}, h("h3", {}, "Known for this issuer"),
    known.length ? known.map((one) => iban(one)) : h("p.soft", {}, "Another account, which cannot be shown.")));

/** What the person is asked, and what they say by accepting, for each kind of check. */
export const ACCEPTING = {
  bank_account: { question: "Accept the new account?", confirm: "Accept the account",
    advice: "Invoices are forged in this way. Ask the issuer, by a number or an address that you already have. Once accepted, the account is known for later documents." },
  lookup: { question: "Go on without a match?", confirm: "Accept without a match",
    advice: "Correct the value if it was misread, or bring your list up to date and run the command again. Without a match, the list's columns stay empty." },
  hidden_text: { question: "Is the visible value right?", confirm: "Keep the visible value",
    advice: "The file holds text that cannot be seen on its page, and that says otherwise." },
  sorting: { question: "Is it sorted rightly?", confirm: "It is sorted rightly", advice: "If not, choose its kind under “Read as”." },
};

function holdCard({ failed }, record, choice) {
  const { advice, confirm } = ACCEPTING[failed.kind];
  return [
    h("h2", {}, HOLDS[failed.kind]),
    failed.kind === "bank_account" ? accountsOf(failed) : h("p.reason", {}, plainly(failed.detail)),
    failed.reviewed_by ? h("p.soft", {}, `${failed.reviewed_by} has accepted this.`) : [h("p.soft", {}, advice),
      h("div.row", {}, choice(failed.kind === "sorting" ? (record.schema ? `It is: ${words(record.schema).toLowerCase()}` : "Skip it") : `${confirm}…`, "accept", "↵"),
        failed.kind === "bank_account" && choice("Do not pay it: skip it…", "skip"))],
  ];
}

function checkCard({ failed }, choice) {
  if (failed.kind === "split") {
    return [h("h2", {}, "Where its documents begin is in doubt"), h("p.reason", {}, failed.detail), h("div.row", {}, choice("Confirm or change the split…", "split", "↵"))];
  }
  const isAwaited = failed.kind === "awaits_reading";
  return [
    h("h2", {}, isAwaited ? "It has yet to be read as you decided" : "A check fails"), h("p.reason", {}, failed.detail),
    failed.reviewed_by ? h("p.soft", {}, `${failed.reviewed_by} has accepted that the document itself fails it.`)
      : !isAwaited && [h("p.soft", {}, "Correct the value that was misread. The check stays open until it passes, or you accept that it fails."),
        h("div.row", {}, choice("The document itself is wrong…", "accept", "↵"))],
  ];
}

/** `act` gets the name of what was asked for, and what goes with it. */
export function choiceCard(target, record, act) {
  const choice = (label, name, key, kind, given) => button(label, () => act(name, given), { key, kind });
  if (target.cell) return valueCard(target, record, choice);
  if (target.failed) return HOLDS[target.failed.kind] ? holdCard(target, record, choice) : checkCard(target, choice);
  return [h("h2", {}, "Is it a duplicate?"), h("p", {}, "It seems to repeat ", h("b", {}, target.duplicate), "."),
    h("p.reason", {}, plainly(record.duplicate_reason)), h("p.soft", {}, "A duplicate stays out of the totals."),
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
