// The list of jobs, and starting a new one.

import { api } from "./api.js";
import { attempt, button, count, empty, fill, h, labelled, table, toast, when, words } from "./dom.js";
import { fileChooser } from "./files.js";
import { documents, downloadButton, keepFresh, stateOf } from "./job.js";
import { taskChooser } from "./task.js";
import { senderTo } from "./uploads.js";

function row(job) {
  const doubtful = job.summary?.doubtful, schemas = job.summary?.schemas ?? job.schemas.map(({ name }) => name);
  return [
    h("a", { href: `#/jobs/${job.id}/` }, job.name),
    schemas.map(words).join(", ") || "Questions",
    stateOf(job),
    job.progress ? `${job.progress.done} of ${job.progress.total}` : job.summary && documents(job),
    doubtful ? h("a", { href: `#/jobs/${job.id}/review` }, `Review ${doubtful}`) : h("span.soft", {}, job.summary && "No doubts"),
    when(job.created),
    job.state === "finished" && downloadButton(job, "Download", "small"),
  ];
}

export async function jobsScreen(signal) {
  const list = h("section.card.jobs"), add = () => h("a.button.primary", { href: "#/new" }, "New job");
  const show = (jobs) => fill(list, jobs.length
    ? table(["Job", "Reads", "State", "Read", "To review", "Created", h("span.unseen", {}, "Results")], jobs.map(row))
    : empty("No jobs yet", "A job turns a set of documents into a spreadsheet. They never leave this computer.", add()));
  const jobs = await api("GET", "/jobs");
  show(jobs);
  keepFresh("/jobs", jobs, show, signal, 3000);
  return h("div.sheet", {}, h("div.row.apart", {}, h("h1", {}, "Jobs"), jobs.length > 0 && add()), list);
}

export async function newJobScreen(signal) {
  let created, sender, isCancelled = false;
  const task = taskChooser(await api("GET", "/schemas"));
  const chooser = fileChooser("Drop PDFs, scans, photos, e-invoices, Office files, emails or a whole folder here",
    (more) => sender?.send(more));
  const name = h("input.short", { maxlength: 200 }), state = h("div");
  const onsubmit = attempt(state, async () => {
    const { files } = chooser;
    if (!files.length) throw new Error("Add at least one file.");
    const top = files[0].name.split("/")[0], isOne = files.every((one) => one.name.split("/")[0] === top);
    const creating = api("POST", "/jobs", { ...task.value(), name: name.value || (isOne ? top.slice(0, 200) : count(files.length, "file")) });
    created = creating.catch(() => null);
    const { id } = await creating;
    if (isCancelled) return;
    fill(state, (sender = senderTo(id)).element);
    await sender.send(files).catch((error) => toast(error.message)); // The job exists, and can be started from its own screen.
    if (!isCancelled && !signal.aborted) location.hash = `#/jobs/${id}/`;
  });
  const unsaved = h("div"), cancel = attempt(unsaved, async () => {
    isCancelled = true;
    const job = await created;
    await sender?.cancel();
    if (job) await api("DELETE", `/jobs/${job.id}`);
    location.hash = "#/jobs";
  });
  return h("form.sheet", { onsubmit }, h("h1", {}, "New job"),
    h("section.card.stack", {}, h("h2", {}, "Documents"), chooser.element, labelled("Name of the job (optional)", name)),
    h("section.card.stack", {}, h("h2", {}, "What to read"), task.element),
    state, unsaved, h("div.row", {}, h("button.primary", {}, "Start"), button("Cancel", cancel)));
}
