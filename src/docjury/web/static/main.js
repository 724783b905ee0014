// The frame round every screen, and which screen an address shows.

import { api, signIn } from "./api.js";
import { askScreen } from "./ask.js";
import { button, empty, fill, h, loading } from "./dom.js";
import { SEALED, jobScreen } from "./job.js";
import { jobsScreen, newJobScreen } from "./jobs.js";
import { reviewScreen } from "./review.js";
import { signOffScreen } from "./sign-off.js";
import { plainly } from "./wording.js";

const screen = document.getElementById("screen");
const TABS = { "": "Progress", review: "Review", "sign-off": "Sign off" };
let leaving = new AbortController();

async function inJob(id, tab, item, signal) {
  const job = await api("GET", `/jobs/${id}`);
  const current = tab === "sample" ? "sign-off" : tab;
  const head = h("div.job-head", {}, h("h1", {}, job.name), h("nav.tabs", { "aria-label": "Job" },
    Object.entries(TABS).map(([path, text]) =>
      h("a", { href: `#/jobs/${id}/${path}`, "aria-current": path === current && "page" }, text))));
  if (!tab) return [head, jobScreen(job, signal)];
  if (job.is_sealed) return [head, empty("A password is needed", SEALED, h("a.button", { href: `#/jobs/${id}/` }, "Go to its files"))];
  if (!job.summary) {
    return [head, empty("Nothing has been read yet", job.problem ?? "Start the job, and its documents appear here.",
      h("a.button", { href: `#/jobs/${id}/` }, "Go to its progress"))];
  }
  return [head, await (tab === "sign-off" ? signOffScreen(job) : reviewScreen(job, tab === "sample", Number(item), signal))];
}

function screenAt([first, id, tab = "", item], signal) {
  if (first === "ask") return askScreen(signal);
  if (first === "new") return newJobScreen(signal);
  return first === "jobs" && /^\w+$/.test(id ?? "") ? inJob(id, tab, item, signal) : jobsScreen(signal);
}

const NOTICES = { down: "No model is ready. ", to_download: "The model is not here yet. ", downloading: "The model is being downloaded. " };
let looking, advised;

async function showModel() {
  const status = await api("GET", "/status");
  const person = document.getElementById("person");
  person.value ||= localStorage.person || status.person;
  person.onchange = () => { localStorage.person = person.value; };
  fill(document.getElementById("model"), status.model ?? "No model");
  clearTimeout(looking);
  if (status.state.includes("download")) looking = setTimeout(() => showModel().catch(() => {}), 3000);
  if (advised === (advised = status.advice)) return;
  fill(document.getElementById("advice"), status.advice && h("p.notice", {}, h("b", {}, NOTICES[status.state]), plainly(status.advice), " ",
    status.state === "down" && button("Check again", showModel, { kind: "small" })));
}

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  fill(screen, loading());
  let shown;
  try {
    await signIn();
    showModel().catch(() => {}); // The screen's own call names the cause.
    shown = await screenAt(location.hash.split("/").slice(1), signal);
  } catch (error) {
    shown = [h("h1.unseen", {}, "Error"), empty("This cannot be shown", error.message, button("Try again", route))];
  }
  if (signal.aborted) return;
  fill(screen, shown);
  for (const link of document.querySelectorAll("#top nav a")) {
    link.ariaCurrent = (link.hash === "#/ask") === (location.hash === "#/ask") ? "page" : null;
  }
  document.title = `${screen.querySelector("h1").textContent} · docjury`;
  (screen.querySelector("[data-first]") ?? screen).focus();
  screen.dispatchEvent(new Event("shown"));
}

addEventListener("hashchange", route);
// A file dropped beside a drop zone would replace the app.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
route();
