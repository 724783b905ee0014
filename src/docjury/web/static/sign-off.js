// Signing a job off: what is left, a random sample with its bound, and the exports.

import { api, download, person } from "./api.js";
import { attempt, badge, button, count, figure, fill, h, labelled, problem, select, table, when } from "./dom.js";

const MOST = 5000;
// A bound is rounded up, so that it never promises more than was measured.
const percent = (share) => `${Math.ceil(share * 10_000 - 1e-6) / 100}%`;

function verdictOn(report, path) {
  const { sample } = report;
  if (!sample) return h("p.soft", {}, "No sample has been drawn yet.");
  const wrong = sample.values.filter((one) => one.verdict === "wrong"), left = sample.size - sample.checked;
  return [
    h("p.soft", {}, `${sample.by} drew ${sample.size} of ${count(sample.population, "answered value")} on ${when(sample.at)}.`,
      report.draws > 1 && ` The audit trail lists all ${report.draws} draws.`),
    !sample.is_current && problem("Documents were added, split or read again since, so this sample gives no bound. Draw a new one."),
    sample.is_current && left > 0 && [
      h("progress", { max: sample.size, value: sample.checked, "aria-label": "Checked" }),
      h("div.row", {}, h("a.button.primary", { href: `#${path}/sample` }, `Check ${count(left, "value")}`),
        h("span.soft", {}, "The bound is given once all are checked."))],
    sample.upper_bound != null && h("p.bound", {},
      `${sample.errors} of ${sample.size} were wrong. `,
      sample.is_everything_checked ? "Every answered value was checked, so none is left to bound."
        : [`With ${percent(sample.confidence)} confidence, `, h("b", {}, `at most ${percent(sample.upper_bound)}`), " of the answered values are wrong."]),
    sample.upper_bound > report.wanted_bound && sample.size < sample.population && h("p.soft", {},
      `For ${percent(report.wanted_bound)} with ${count(sample.errors, "error")}, a sample needs ${count(report.size_needed_with_errors, "value")}.`),
    wrong.length > 0 && table(["File", "Value", "It was read as"], wrong.map((one) => [one.file, one.place ?? "A removed row", one.answer])),
  ];
}

export async function signOffScreen(job) {
  const path = `/jobs/${job.id}`;
  const [standing, needed, verdict, failure, unsaved] = ["div.stack", "p", "div.stack", "div", "div"].map((tag) => h(tag));
  const number = (value, more) => h("input.short", { type: "number", required: true, value, ...more });
  const bound = number(1, { min: 0.01, max: 99, step: "any" }), size = number("", { min: 1, max: MOST });
  const confidence = select({ 0.9: "90%", 0.95: "95%", 0.99: "99%" }, "0.95");

  async function refresh() {
    const report = await api("GET", `${path}/sign-off?bound=${bound.value / 100}&confidence=${confidence.value}`);
    const unread = report.counts.failed ?? 0;
    size.value = Math.min(report.size_needed, report.answered, MOST) || "";
    fill(standing,
      h("div.figures", {}, figure(report.open, "Doubts left"), figure(report.answered, "Answered, not checked"), figure(unread, "Failed")),
      job.state !== "finished" && problem("The job has not finished, so its results are not complete."),
      report.open > 0 ? h("div.row", {}, h("a.button", { href: `#${path}/review` }, "Review the doubts first"))
        : h("div.row", {}, badge("answered", "No doubts are left")));
    fill(needed, `That needs a sample of ${count(report.size_needed, "value")}, with none wrong.`,
      report.size_needed > report.answered && ` Only ${count(report.answered, "value")} can be drawn.`);
    fill(verdict, verdictOn(report, path));
  }
  for (const input of [bound, confidence]) input.addEventListener("change", () => bound.reportValidity() && attempt(failure, refresh)());
  const onsubmit = attempt(failure, async () => {
    await api("POST", `${path}/sample`,
      { size: Number(size.value), bound: bound.value / 100, confidence: Number(confidence.value), by: person() });
    await refresh();
    verdict.querySelector("a")?.focus(); // Another Enter must not draw again.
  });
  const saver = (label, kind, look) => button(label, attempt(unsaved, () =>
    download(`${path}/export/${kind}?confidence=${confidence.value}`, job.name.replace(/\.(xlsx|csv|jsonl|pdf)$/, ""))), { kind: look });

  await refresh();
  return h("div.sheet", {},
    h("section.card.stack", {}, h("h2", {}, "1. Clear the doubts"), standing),
    h("section.card.stack", {}, h("h2", {}, "2. Check a random sample of the rest"),
      h("form.stack", { onsubmit },
        h("div.row.bottom", {}, labelled("Highest error rate, in %", bound), labelled("Confidence", confidence),
          labelled("Sample size", size), h("button", {}, "Draw a sample")), needed, failure), verdict),
    h("section.card.stack", {}, h("h2", {}, "3. Export"),
      h("p.soft", {}, "The audit trail has each file's hash, the models and settings, every check and decision, and the sample."),
      h("div.row", {}, saver("Spreadsheet", "xlsx", "primary"), saver("Audit trail", "audit.json"), saver("CSV", "csv"),
        saver("JSONL", "jsonl"), saver("Decisions as labels", "labels.jsonl")), unsaved));
}
