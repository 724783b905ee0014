// Sending files to a job. Drops wait their turn, and a file that was not added stays listed until it is dismissed.

import { api, form } from "./api.js";
import { button, fill, h, problem } from "./dom.js";

const MOST_BYTES = 1e9;
const senders = new Map();

function newSender(job) {
  const key = `not added ${job}`, element = h("div.stack"), waiting = [];
  // By name, the cause. A file is noted before it is sent, so that a closed tab leaves a trace of it.
  const causes = new Map(JSON.parse(localStorage[key] ?? "[]")), failed = new Map();
  const remember = () => (causes.size ? localStorage.setItem(key, JSON.stringify([...causes])) : localStorage.removeItem(key));
  const warn = (event) => event.preventDefault();
  let sending, done = 0, isCancelled = false;

  function draw() {
    const queued = new Set(waiting.map((one) => one.name)), left = [...causes].filter(([name]) => !queued.has(name));
    const dismiss = () => {
      for (const [name] of left) causes.delete(name);
      failed.clear();
      remember();
      draw();
    };
    fill(element,
      waiting.length > 0 && [h("progress", { max: done + waiting.length, value: done, "aria-label": "Copying" }),
        h("p.soft", {}, isCancelled ? "Cancelling…" : `Copying file ${done + 1} of ${done + waiting.length}…`)],
      left.length > 0 && [problem(left.map(([name, cause]) => `Not added: ${name}. ${cause}`).join("\n")),
        h("div.row", {}, failed.size > 0 && button("Try them again", () => sender.retry([...failed.values()])), button("Dismiss", dismiss))]);
  }

  async function sendAll() {
    let added = 0;
    addEventListener("beforeunload", warn);
    for (done = 0; waiting.length && !isCancelled; done++, waiting.shift()) {
      const [one] = waiting;
      draw();
      try {
        if (one.file.size > MOST_BYTES) throw new Error("It is over the limit of 1 GB. Split or compress it.");
        await api("POST", `/jobs/${job}/files`, form({ ...one, modified: one.file.lastModified > 0 && one.file.lastModified / 1000 }));
        if (!failed.has(one.name)) causes.delete(one.name); // Two files may have one name.
        added++;
      } catch (error) {
        causes.set(one.name, error.message);
        failed.set(one.name, one);
      }
      if (done % 20 === 0) remember();
    }
    removeEventListener("beforeunload", warn);
    sending = null;
    remember();
    draw();
    if (added && !isCancelled) await api("POST", `/jobs/${job}/start`);
  }

  const sender = {
    element,
    /** Each has a `name`, a `file`, and perhaps the name that it `replaces`. The job then reads what was added. */
    send(files) {
      for (const one of files) {
        waiting.push(one);
        failed.delete(one.name);
        causes.set(one.name, "Copying was cut short. Add it again.");
      }
      remember();
      draw();
      return waiting.length ? (sending ??= Promise.resolve().then(sendAll)) : Promise.resolve();
    },
    retry: (files) => sender.send(files),
    /** The file on its way arrives first, so that none is left behind by a job that is deleted next. */
    async cancel() {
      isCancelled = true;
      draw();
      await sending;
      localStorage.removeItem(key);
      senders.delete(job);
    },
  };
  draw();
  return sender;
}

/** It outlives the screen, so copying goes on while the person looks elsewhere. */
export function senderTo(job) {
  if (!senders.has(job)) senders.set(job, newSender(job));
  return senders.get(job);
}
