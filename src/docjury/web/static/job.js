// One job: its progress, its failed files, and what it reads.

import { api } from "./api.js";
import { attempt, badge, button, count, dialog, figure, fill, h, problem, table, toast, words } from "./dom.js";
import { dropZone, upload } from "./files.js";
import { taskEditor } from "./task.js";

/** By job, the files that the last upload could not add. */
export const refusedFiles = new Map();

const STATES = { new: "Not started", waiting: "Waiting for another job", running: "Reading" };
const isAtWork = (job) => ["running", "waiting"].includes(job.state);
export const stateOf = (job) => badge(job.state, STATES[job.state]);

export function documents({ summary }) {
  const rows = Object.values(summary.counts).reduce((sum, more) => sum + more, 0);
  return count(rows, summary.schema ? "file" : "answer");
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
    isAtWork(job) && h("p.soft", {}, progress ? `${progress.done} of ${progress.total}${timeLeft(progress.seconds_left)}. ${progress.notice ?? ""}` : "Getting ready…"),
    job.state === "stopped" && h("p.soft", {}, "What was read is kept. Resume to read the rest."),
    [job.error, job.problem].map((text) => text && problem(text)),
    summary && h("div.figures", {},
      ["answered", "needs_review", "reviewed", "not_found", "failed"].map((status) => figure(counts[status] ?? 0, words(status)))),
  ];
}

export function jobScreen(first, signal) {
  const path = `/jobs/${first.id}`;
  const [state, actions, numbers, failures, failure, copying] = ["span", "div.row", "div.stack", "div", "div", "div"].map((tag) => h(tag));
  const act = (what) => attempt(failure, async () => show(await api("POST", `${path}/${what}`)));
  let drawn;

  function show(job) {
    fill(state, stateOf(job));
    fill(numbers, progressOf(job));
    const failed = job.summary?.failures ?? [], refused = refusedFiles.get(job.id) ?? [];
    fill(failures, refused.map((text) => problem(`Not added: ${text}`)), failed.length > 0 && h("section.card.stack", {},
      h("h2", {}, "Files that were not read"),
      table(["File", "State", "Cause"], failed.map((one) => [one.file, badge(one.status), one.cause]))));
    const [resume, doubtful] = [{ new: "Start", finished: "Run again" }[job.state] ?? "Resume", job.summary?.doubtful > 0];
    // Buttons that are drawn again lose the focus.
    if (drawn === (drawn = `${job.state} ${doubtful}`)) return;
    const hadFocus = actions.contains(document.activeElement);
    fill(actions,
      !job.out && (isAtWork(job) ? button("Cancel", act("cancel")) : button(resume, act("start"))),
      doubtful && h("a.button.primary", { href: `#${path}/review` }, "Review"),
      !doubtful && job.state === "finished" && h("a.button.primary", { href: `#${path}/sign-off` }, "Sign off"));
    if (hadFocus) actions.firstChild?.focus();
  }

  // A running job has listed its files already, so it stops for a change and goes on after it.
  async function changing(change) {
    await api("POST", `${path}/cancel`);
    await change();
    show(await api("POST", `${path}/start`));
  }

  function settings() {
    const editor = taskEditor(first), refusal = h("div");
    const onsubmit = attempt(refusal, async () => {
      const task = editor.value();
      await changing(() => api("PUT", path, task));
      toast("Saved. What no longer fits is read again, and decisions stay.");
    });
    const add = attempt(copying, async (files) => {
      refusedFiles.set(first.id, await upload(first.id, files, copying));
      await changing(() => {});
    });
    return [
      h("section.card.stack", {}, h("h2", {}, "Add documents"), dropZone("Drop more files or a folder here", add), copying),
      h("form.card.stack", { onsubmit }, h("h2", {}, "What it reads"), editor.element, refusal,
        h("div.row", {}, h("button", {}, "Save and read again"))),
    ];
  }

  const remove = () => dialog(`Delete ${first.name}?`, h("p", {}, first.out
    ? "It leaves this list. The output file and the decisions stay."
    : "The app's copies of its files go, with its results and its model calls. So do the decisions on them, unless another job or output uses those. Export first what you want to keep. Your own files stay."),
  "Delete", async () => {
    await api("DELETE", path);
    location.hash = "#/jobs";
  });

  show(first);
  keepFresh(path, first, show, signal, 1000);
  return h("div.sheet", {},
    h("section.card.stack", {}, h("div.row.apart", {}, h("div", { role: "status" }, state), actions), numbers, failure),
    failures,
    first.out ? h("p.soft", {}, `A command made this job. Your decisions are written into ${first.out}.`) : settings(),
    h("div.row", {}, button("Delete this job", remove, { kind: "danger" })));
}
