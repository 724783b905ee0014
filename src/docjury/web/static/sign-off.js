// Signing a job off: what is left, a random sample with its bound, the signature, and the exports.

import { api, download, person, stemOf } from "./api.js";
import { attempt, badge, button, count, dialog, figure, fill, h, labelled, problem, select, table, when } from "./dom.js";

const MOST = 5000;
// A bound is rounded up and a confidence down, so that neither promises more than was measured.
const percent = (share) => `${Math.ceil(share * 10_000 - 1e-6) / 100}%`;
const sureness = (share) => `${Math.floor(share * 10_000 + 1e-6) / 100}%`;
const notice = (...text) => h("p.notice", {}, text);

function boundOf(sample) {
  const { pooled, uncovered, wanted_bound: wanted } = sample;
  return [
    h("p.bound", {}, `${pooled.errors} of ${pooled.size} were wrong${pooled.size > sample.size ? ", over all the draws" : ""}. `,
      sample.is_everything_checked ? "Every answered value was checked, so none is left to bound."
        : [`With ${sureness(sample.confidence)} confidence, `, h("b", {}, `at most ${percent(sample.upper_bound)}`), " of the answered values are wrong."]),
    sample.meets_target != null && h("div.row", {}, sample.meets_target
      ? badge("answered", `The target of ${percent(wanted)} is met`) : badge("needs_review", `The target of ${percent(wanted)} is not met`)),
    uncovered > 0 && notice(`The bound does not cover ${count(uncovered, "value")} that became answered after the draw.`),
  ];
}

function verdictOn({ sample, earlier_samples: earlier }, path) {
  if (!sample) return null;
  const wrong = sample.values.filter((one) => one.verdict === "wrong"), left = sample.size - sample.checked;
  return [
    h("p.soft", {}, `${sample.by} drew ${sample.size} of ${count(sample.population, "answered value")} on ${when(sample.at)}`,
      sample.wanted_bound != null && `, to show at most ${percent(sample.wanted_bound)} wrong with ${sureness(sample.wanted_confidence)} confidence`, "."),
    !sample.is_current && problem("Documents were added, removed, split or read again since, so this sample gives no bound. Draw a new one."),
    sample.is_current && left > 0 && [
      h("progress", { max: sample.size, value: sample.checked, "aria-label": "Checked" }),
      h("div.row", {}, h("a.button.primary", { href: `#${path}/sample` }, `Check ${count(left, "value")}`),
        h("span.soft", {}, "The bound is given once all are checked."))],
    sample.upper_bound != null && boundOf(sample),
    wrong.length > 0 && table(["File", "Value", "It was read as"], wrong.map((one) => [one.file, one.place ?? "A removed row", one.answer])),
    earlier.length > 0 && h("details", {}, h("summary", {}, count(earlier.length, "earlier sample")),
      table(["Drawn", "By", "Size", "Checked", "Wrong"], earlier.map((one) => [when(one.at), one.by, one.size, one.checked, one.errors]))),
  ];
}

/** The fields for the next draw. Unless a size is typed, the server takes the one that the target needs. */
function planner(report, path) {
  const needed = h("p"), failure = h("div");
  const bound = h("input.short", { type: "number", required: true, value: +(100 * report.wanted_bound).toPrecision(10), min: 0.01, max: 99, step: "any" });
  const size = h("input.short", { type: "number", min: 1, max: MOST });
  const levels = [...new Set([0.9, 0.95, 0.99, report.confidence])].sort();
  const confidence = select(Object.fromEntries(levels.map((level) => [level, sureness(level)])), report.confidence);
  const target = () => ({ bound: bound.value / 100, confidence: Number(confidence.value) });

  function show({ next_size: next, answered }) {
    size.placeholder = Math.min(next, answered, MOST);
    fill(needed, `That needs a sample of ${count(next, "value")}, with none wrong.`,
      next > Math.min(answered, MOST) && ` Only ${count(Math.min(answered, MOST), "value")} can be drawn.`);
  }
  const plan = attempt(failure, async () => show(await api("GET", `${path}/sign-off?${new URLSearchParams(target())}`)));
  for (const input of [bound, confidence]) input.addEventListener("change", () => bound.reportValidity() && plan());
  show(report);
  return {
    fields: [h("div.row.bottom", {}, labelled("Highest error rate, in %", bound), labelled("Confidence", confidence), labelled("Sample size", size)), needed, failure],
    value: () => ({ ...target(), size: Number(size.value) || null }),
  };
}

function obstacleTo({ open, answered, sample }) {
  if (open) return "Review the doubts first.";
  return answered > 0 && sample?.upper_bound == null && "Draw a sample and check all of it first.";
}

export async function signOffScreen(job) {
  const path = `/jobs/${job.id}`;
  const [standing, verdict, drawing, signing, undrawn, unsigned, unsaved] =
    ["div.stack", "div.stack", "div", "div.stack", "div", "div", "div"].map((tag) => h(tag));
  const refresh = async () => show(await api("GET", `${path}/sign-off`));

  /** A refusal means that the job is not as it is shown. */
  async function post(what, body) {
    try {
      show(await api("POST", `${path}/${what}`, { ...body, by: person() }));
    } catch (error) {
      await refresh();
      throw error;
    }
    verdict.querySelector("a")?.focus();
  }

  function drawer(report) {
    const { sample } = report;
    if (!report.answered) return !sample && h("p.soft", {}, "No answered value is left to sample.");
    if (!sample?.is_current) {
      const { fields, value } = planner(report, path);
      return h("form.stack", { onsubmit: attempt(undrawn, () => post("sample", value())) }, fields,
        h("div.row", {}, h("button.primary", {}, "Draw a sample"), h("span.soft", {}, "A sample is permanent.")));
    }
    return sample.checked === sample.size && button("Draw another…", () => {
      const { fields, value } = planner(report, path);
      dialog("Draw another sample?", [h("p", {}, "The earlier ones stay, and so do their errors. The bound counts every draw, and each lowers the confidence a little. ",
        report.state === "signed" && "The job must then be signed again."), fields], "Add this sample", () => post("sample", { ...value(), again: true }));
    });
  }

  function signature(report) {
    const { signed, state, sample } = report, obstacle = obstacleTo(report);
    const said = signed && `${signed.by} signed on ${when(signed.at)}${signed.note ? `: ${signed.note}` : "."}`;
    if (state === "signed") return h("p.signed", { role: "status" }, h("b", {}, "Signed. "), said);
    const note = h("input", { maxlength: 2000 });
    return [
      signed ? notice(h("b", {}, "The sign-off is outdated. "), "The job has changed since ", said)
        : state === "outdated" && sample.is_current && notice("The job has changed since the sample was checked. A signature is for the job as it is now."),
      !obstacle && sample?.meets_target === false && notice("The sample does not meet its target. You can sign, and the record will say so."),
      !obstacle && labelled("Note with the signature", note),
      h("div.row", {}, button(signed ? "Sign again" : "Sign", attempt(unsigned, () => post("sign-off", { note: note.value })), { kind: "primary", disabled: Boolean(obstacle) }),
        obstacle && h("span.soft", {}, obstacle)),
    ];
  }

  function show(report) {
    fill(standing,
      h("div.figures", {}, figure(report.open, "Doubts left"), figure(report.answered, "Answered, not checked"), figure(report.counts.failed ?? 0, "Failed")),
      job.state !== "finished" && problem("The job has not finished, so its results are not complete."),
      h("div.row", {}, report.open > 0 ? h("a.button", { href: `#${path}/review` }, "Review the doubts first") : badge("answered", "No doubts are left")));
    fill(verdict, verdictOn(report, path));
    fill(drawing, drawer(report));
    fill(signing, signature(report));
  }

  const saver = (label, kind, look) => button(label, attempt(unsaved, () =>
    download(`${path}/export/${kind}`, stemOf(job))), { kind: look });

  await refresh();
  return h("div.sheet.sign-off", {},
    h("section.card.stack", {}, h("h2", {}, "1. Clear the doubts"), standing),
    h("section.card.stack", {}, h("h2", {}, "2. Check a random sample of the rest"), verdict, drawing, undrawn),
    h("section.card.stack", {}, h("h2", {}, "3. Sign"), signing, unsigned),
    h("section.card.stack", {}, h("h2", {}, "4. Export"),
      h("p.soft", {}, "The audit trail is the one file for an auditor to keep. It has each document's hash, the models and settings, every check, decision and sample, and the signatures. ",
        h("code", {}, "docjury verify"), " checks it against the spreadsheet and the documents."),
      h("div.row", {}, saver("Spreadsheet", "xlsx", "primary"), saver("Audit trail", "audit.json", "primary"), saver("CSV", "csv"),
        saver("JSONL", "jsonl"), saver("Decisions as labels", "labels.jsonl")), unsaved));
}
