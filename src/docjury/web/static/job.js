// One job: its progress, its files, and what it reads.

import { api, download, stemOf } from "./api.js";
import { attempt, badge, button, count, dialog, figure, fill, h, problem, table, toast, words } from "./dom.js";
import { filesCard } from "./job-files.js";
import { taskEditor } from "./task.js";
import { senderTo } from "./uploads.js";
import { plainly } from "./wording.js";

export const SEALED = "What was read from a locked PDF is encrypted, and no password is stored. Give it again to see this job's results.";
const STATES = { new: "Not started", waiting: "Waiting for another job", running: "Reading" };
const isAtWork = (job) => ["running", "waiting"].includes(job.state);
const hasResults = (job) => Object.keys(job.summary?.counts ?? {}).some((status) => status !== "failed");

export function stateOf(job) {
  if (job.locked.length && !isAtWork(job)) return badge("locked", `Needs ${count(job.locked.length, "password")}`);
  const { failed, skipped, ...read } = (job.state === "finished" && job.summary?.counts) || {};
  if (skipped && !Object.keys(read).length) return badge("finished.is-partly", "Finished, but all was skipped");
  return failed ? badge("finished.is-partly", `Finished, but ${failed.toLocaleString("en")} failed`) : badge(job.state, STATES[job.state]);
}

export const downloadButton = (job, label, kind) => hasResults(job) &&
  button(label, () => download(`/jobs/${job.id}/export/xlsx`, stemOf(job)).catch((error) => toast(error.message)), { kind });

export function documents({ summary }) {
  const rows = Object.values(summary.counts).reduce((sum, more) => sum + more, 0);
  return count(rows, summary.schemas.length ? "file" : "answer");
}

/** Calls `show` whenever what is at `path` has changed, until the screen is left. */
export async function keepFresh(path, first, show, signal, pause) {
  for (let last = JSON.stringify(first); await new Promise((done) => setTimeout(done, pause, true)) && !signal.aborted;) {
    const now = document.hidden ? null : await api("GET", path).catch((error) => toast(error.message));
    if (now && last !== (last = JSON.stringify(now))) show(now);
  }
}

function timeLeft(seconds) {
  if (seconds == null) return "";
  const minutes = Math.round(seconds / 60), hours = Math.floor(minutes / 60);
  return minutes ? `, about ${hours ? `${hours} h ` : ""}${minutes % 60} min left` : ", under a minute left";
}

function progressOf(job) {
  const { progress, summary } = job, counts = summary?.counts ?? {};
  return [
    isAtWork(job) && h("progress", { "aria-label": "Read so far", ...(progress && { max: progress.total, value: progress.done }) }),
    isAtWork(job) && h("p.soft", {}, progress ? `${progress.done} of ${progress.total}${timeLeft(progress.seconds_left)}. ${plainly(progress.notice) ?? ""}` : "Getting ready…"),
    [!job.locked.length && job.error, job.problem].map((text) => text && problem(plainly(text))),
    job.is_sealed && h("p.notice", {}, SEALED),
    summary && h("div.figures", {},
      ["answered", "needs_review", "reviewed", "not_found", "skipped", "failed"].map((status) => figure(counts[status] ?? 0, words(status)))),
  ];
}

function whatIsLeft(job, files) {
  const left = files.filter((one) => one.state === "waiting").length;
  if (!left) return job.state === "stopped" && "Resume to bring the results up to date.";
  return ["stopped", "failed"].includes(job.state) &&
    `${left.toLocaleString("en")} of ${count(files.length, "file")} not read yet. What was read is kept. Resume to read the rest.`;
}

/** What the job reads. Saving carries the version that was shown, so an older tab cannot overwrite a newer one. */
function taskCard(first, saved) {
  const path = `/jobs/${first.id}`, [place, refusal, newer] = [h("div"), h("div"), h("div.row")];
  let editor, version;
  function open(job) {
    [editor, version] = [taskEditor(job), job.version];
    fill(place, editor.element);
    fill(newer);
  }
  const reopen = attempt(refusal, async () => open(await api("GET", path)));
  const onsubmit = attempt(refusal, async () => {
    const job = await api("PUT", path, { ...editor.value(), version, start: true }).catch((error) => {
      if (error.status === 409) fill(newer, button("Drop my changes and show the newer version", reopen));
      throw error;
    });
    open(job);
    toast("Saved. What no longer fits is read again, and decisions stay.");
    await saved(job);
  });
  open(first);
  return h("form.card.stack", { onsubmit }, h("h2", {}, "What it reads"), place, refusal, newer,
    h("div.row", {}, h("button", {}, "Save and read again")));
}

function failuresOf({ summary }) {
  return summary?.failures.length > 0 && h("section.card.stack", {}, h("h2", {}, "Files that were not read"),
    table(["File", "State", "Cause"], summary.failures.map((one) => [one.file, badge(one.status), plainly(one.cause)])));
}

export function jobScreen(first, signal) {
  const path = `/jobs/${first.id}`;
  const [state, actions, numbers, left, failures, failure] = ["span", "div.row", "div.stack", "p", "div", "div"].map((tag) => h(tag));
  const act = (what) => attempt(failure, async () => show(await api("POST", `${path}/${what}`)));
  const files = !first.out && filesCard(first.id, async () => show(await api("GET", path)));
  let drawn, listed = 0;

  function showActions(job) {
    const [resume, doubtful] = [{ new: "Start", finished: "Run again" }[job.state] ?? "Resume", job.summary?.doubtful > 0];
    // Buttons that are drawn again lose the focus.
    if (drawn === (drawn = `${job.state} ${doubtful} ${hasResults(job)} ${job.is_sealed}`)) return;
    const hadFocus = actions.contains(document.activeElement);
    fill(actions,
      !job.out && !job.is_sealed && (isAtWork(job) ? button("Cancel", act("cancel")) : button(resume, act("start"))),
      downloadButton(job, job.state === "finished" ? "Download the spreadsheet" : "Download what is read so far"),
      doubtful && h("a.button.primary", { href: `#${path}/review` }, "Review"),
      !doubtful && job.state === "finished" && hasResults(job) && h("a.button.primary", { href: `#${path}/sign-off` }, "Sign off"));
    if (hadFocus) actions.firstChild?.focus();
  }

  async function show(job) {
    fill(state, stateOf(job));
    fill(numbers, progressOf(job));
    showActions(job);
    if (!files) return fill(failures, failuresOf(job));
    // Listing thousands of files every second would slow their reading.
    if (isAtWork(job) && job.progress?.total > 200 && Date.now() - listed < 15_000) return fill(left);
    listed = Date.now();
    await files.refresh(job).then((all) => fill(left, whatIsLeft(job, all)), (error) => toast(error.message));
  }

  const remove = () => dialog(`Delete ${first.name}?`, h("p", {}, first.out
    ? "It leaves this list. The output file and the decisions stay."
    : "The app's copies of its files go, with its results and its model calls. So do the decisions on them, unless another job or output uses those. Export first what you want to keep. Your own files stay."),
  "Delete", async () => {
    await senderTo(first.id).cancel();
    await api("DELETE", path);
    location.hash = "#/jobs";
  });

  show(first);
  keepFresh(path, first, show, signal, 1000);
  return h("div.sheet", {},
    h("section.card.stack", {}, h("div.row.apart", {}, h("div", { role: "status" }, state), actions), left, numbers, failure),
    failures,
    first.out ? h("p.soft", {}, `A command made this job. Your decisions are written into its output, ${first.name}.`) : [files.element, taskCard(first, show)],
    h("div.row", {}, button("Delete this job", remove, { kind: "danger" })));
}
