// A job's files: which are read, and adding, unlocking, replacing and removing them.

import { api } from "./api.js";
import { badge, button, count, dialog, fill, h, labelled, problem, table, words } from "./dom.js";
import { dropZone } from "./files.js";
import { senderTo } from "./uploads.js";
import { plainly } from "./wording.js";

const ORDER = ["locked", "failed", "waiting", "skipped", "read"], AT_A_TIME = 20;
const STATES = { waiting: "Not read yet", locked: "Needs its password" };

/** Such as "Invoice" or "2 × invoice, receipt". */
function kindsOf({ schemas }) {
  const times = (name) => schemas.filter((other) => other === name).length;
  return words([...new Set(schemas)].map((name) => (times(name) > 1 ? `${times(name)} × ${name}` : name)).join(", "));
}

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

  function unlock(name) {
    const password = h("input", { type: "password", autocomplete: "off", required: true });
    dialog(`Unlock ${name}`, labelled("Password", password, "It is tried on the job's other locked PDFs too. It is not stored, so docjury asks again after a restart."),
      "Unlock", async () => {
        await api("POST", `/jobs/${id}/unlock`, { name, password: password.value });
        await changed();
      });
  }

  /** A file's row, or that of an attachment of the `mail`. */
  function row(part, mail) {
    const { name, state, cause, item, attachments = [] } = part, isSorted = job.schemas.length > 1 && !job.is_sealed;
    const action = (label, act, kind = "small") => button(label, act, { kind, "aria-label": `${label} ${name}` });
    return [
      h(mail ? "div.attached" : "div", {}, mail ? name.slice(mail.name.length + 1) : name,
        isSorted && state === "read" && h("span.soft", {}, ` ${kindsOf(part)}`), cause && h("p.soft", {}, plainly(cause))),
      state === "waiting" && job.state === "finished" ? badge("skipped") : badge(state, attachments.length && state === "locked" ? "Partly locked" : STATES[state]),
      h("div.row.end", {},
        state === "locked" && !attachments.length && action("Unlock", () => unlock(name), "small.primary"),
        item && isSorted && !attachments.length && ["read", "skipped"].includes(state) &&
          h("a.button.small", { href: `#/jobs/${id}/review/${item}`, "aria-label": `Open ${name}` }, "Open"),
        !mail && [action("Replace", () => { replaces = name; picker.click(); }), action("Remove", () => remove(name))])];
  }

  function draw() {
    const matching = files.filter((file) => [file, ...file.attachments].some(({ name }) => name.toLowerCase().includes(find.value.toLowerCase())));
    const shown = matching.slice(0, most);
    find.hidden = files.length <= AT_A_TIME && !find.value;
    // Buttons that are drawn again lose the focus.
    if (drawn === (drawn = JSON.stringify([shown, matching.length, job.state === "finished", job.is_sealed]))) return;
    fill(list, shown.length > 0 && table(["File", "State", h("span.unseen", {}, "Actions")],
      shown.flatMap((file) => [row(file), ...file.attachments.map((part) => row(part, file))])),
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
