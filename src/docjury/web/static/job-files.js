// A job's files: which are read, and adding, replacing and removing them.

import { api } from "./api.js";
import { badge, button, count, dialog, fill, h, problem, table } from "./dom.js";
import { dropZone } from "./files.js";
import { senderTo } from "./uploads.js";
import { plainly } from "./wording.js";

const ORDER = ["failed", "waiting", "read"], AT_A_TIME = 20;

/** `changed` is called once the job has other files. */
export function filesCard(id, changed) {
  const path = `/jobs/${id}/files`, sender = senderTo(id), [list, failure] = [h("div.stack.files"), h("div")];
  const send = (files) => sender.send(files).then(changed).catch((error) => fill(failure, problem(error.message)));
  const find = h("input.short", { type: "search", placeholder: "Find a file", "aria-label": "Find a file", oninput: () => draw() });
  let files = [], job, most = AT_A_TIME, replaces, drawn;
  sender.retry = send;

  const picker = h("input", { type: "file", hidden: true, onchange: () => {
    const [file] = picker.files;
    if (file) send([{ file, name: replaces.replace(/[^/]*$/, () => file.name), replaces }]);
    picker.value = "";
  } });
  const remove = (name) => dialog(`Remove ${name}?`, h("p", {}, "Its rows leave the results. Your own file stays."), "Remove", async () => {
    await api("DELETE", `${path}?${new URLSearchParams({ name })}`);
    await changed();
  });

  function draw() {
    const failures = job.summary?.failures ?? [];
    const matching = files.filter(({ name }) => name.toLowerCase().includes(find.value.toLowerCase()));
    const shown = matching.slice(0, most).map(({ name, state }) => {
      const causes = state === "failed" ? failures.filter(({ file }) => `${file}/`.startsWith(`${name}/`)) : [];
      return [name, state, causes.map((one) => plainly(one.cause)).join(" ")];
    });
    find.hidden = files.length <= AT_A_TIME && !find.value;
    const waiting = job.state === "finished" ? "Skipped" : "Not read yet";
    // Buttons that are drawn again lose the focus.
    if (drawn === (drawn = JSON.stringify([shown, matching.length, waiting]))) return;
    fill(list, shown.length > 0 && table(["File", "State", h("span.unseen", {}, "Actions")], shown.map(([name, state, cause]) => [
      [name, cause && h("p.soft", {}, cause)], badge(state, state === "waiting" ? waiting : undefined),
      h("div.row.end", {},
        button("Replace", () => { replaces = name; picker.click(); }, { kind: "small", "aria-label": `Replace ${name}` }),
        button("Remove", () => remove(name), { kind: "small", "aria-label": `Remove ${name}` }))])),
    matching.length > most && h("div.row", {}, button(`Show more (${count(matching.length - most, "other")})`, () => { most *= 5; draw(); })));
  }

  /** Gives the files, those that need attention first. */
  async function refresh(now) {
    job = now;
    files = (await api("GET", path)).sort((one, other) => ORDER.indexOf(one.state) - ORDER.indexOf(other.state));
    draw();
    return files;
  }
  find.hidden = true;
  const element = h("section.card.stack", {}, h("div.row.apart", {}, h("h2", {}, "Documents"), find), sender.element, failure, list,
    dropZone("Drop more files or a folder here", send), picker);
  return { element, refresh };
}
