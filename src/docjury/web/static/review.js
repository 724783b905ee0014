// The review screen: the queue, the page and the values, and the decisions on them.

import { api, person } from "./api.js";
import { choiceCard, showKeys, typingCard } from "./choice.js";
import { queueOf, sampleOf } from "./courses.js";
import { attempt, button, dialog, empty, fill, h, labelled, problem, toast } from "./dom.js";
import { recordsView, targetsOf } from "./record.js";
import { pageViewer } from "./viewer.js";

const ACTIONS = {
  a: "accept", r: "rival", e: "type", F2: "type", x: "absent", n: "next", p: "previous", u: "undo",
  i: "insertRow", Delete: "removeRow",
};

const OPENING = ["split", "duplicate"];

export async function reviewScreen(job, isSample, signal) {
  const path = `/jobs/${job.id}`, made = [];
  let course = await (isSample ? sampleOf(job) : queueOf(job, false));
  let entry, item, targets = [], target;

  const viewer = pageViewer((page, box) => act.pick({ page, box }));
  const [list, left, title, card, failure, values, finished] =
    ["div.entries", "b", "h2", "div.stack", "div", "div.values", "div.finished"].map((tag) => h(tag));
  const note = h("input", { placeholder: "Note for the next decision", "aria-label": "Note for the next decision", maxlength: 2000 });
  // One thing at a time: a key pressed meanwhile would decide on a value that nobody has seen.
  let working;
  const run = attempt(failure, async (action) => {
    root.ariaBusy = "true";
    try {
      await (working = action());
    } finally {
      root.ariaBusy = null;
    }
  });
  /** For what only chooses or opens something, and so is safe to do late. */
  async function runNext(action) {
    while (root.ariaBusy) await Promise.allSettled([working]).then(() => new Promise((done) => setTimeout(done)));
    return run(action);
  }

  function drawList() {
    fill(left, course.left);
    fill(list, course.entries.map((one) => h("button.entry",
      { type: "button", tabindex: one === (entry ?? course.entries[0]) ? 0 : -1, "aria-current": one === entry && "true", onclick: () => runNext(() => open(one)) },
      h("span", { title: one.title }, h("span.name", {}, one.title.split("/").at(-1)), one.note && h("small.soft", {}, one.note)), h(one.open ? "span.open" : "span.soft", {}, one.open || "✓"))),
    course.hasMore && button("Show more", () => run(() => course.more().then(drawList)), { kind: "small" }));
    list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  function marks() {
    const cells = targets.flatMap((one) => (one === target ? [] : one.cell?.evidence ?? []));
    return [
      ...(target?.cell?.evidence ?? []).map((one) => ({ ...one, kind: "value" })),
      ...(target?.cell?.rival ? [{ ...target.cell.rival, kind: "rival" }] : []),
      ...cells.map((one) => ({ ...one, kind: "other" })),
    ];
  }

  async function choose(chosen) {
    target = chosen;
    const record = item.records[target?.record];
    fill(card, target ? choiceCard(target, record, act) : h("p.soft", {}, item.error ?? "Nothing was read from this file."));
    for (const old of values.querySelectorAll("[aria-current]")) Object.assign(old, { ariaCurrent: null, tabIndex: -1 });
    const element = target && values.querySelector(`[data-key="${CSS.escape(target.key)}"]`);
    if (element) Object.assign(element, { ariaCurrent: "true", tabIndex: 0 });
    (element || root).focus();
    const shown = marks(), sameRow = targets.find((one) => target?.row && one.record === target.record
      && one.table === target.table && one.row === target.row && one.cell.evidence.length);
    const page = shown.find((mark) => mark.kind !== "other")?.page ?? sameRow?.cell.evidence[0].page ?? record?.pages[0];
    await viewer.show({ sha256: item.sha256, pages: item.pages, name: item.file, unlock: item.locked && unlock }, shown, page ?? 1);
  }

  /** Decisions that were sealed come to light, so the values and the doubts are loaded again. */
  async function unlock(password) {
    await api("POST", `${path}/items/${item.id}/unlock`, { password });
    await open(entry);
    await course.decided(entry, targets);
    drawList();
  }

  function take(shown) {
    [item, targets] = [shown, targetsOf(shown)];
    root.classList.remove("done");
    fill(title, item.file);
    const scrolled = values.scrollTop;
    fill(values, item.outdated && problem(`This result is out of date: ${item.outdated}. Run the job again.`), recordsView(item, act));
    values.scrollTop = scrolled;
    drawList();
  }

  const wanted = (one) => course.wants(item, one);
  const isInAFailedCheck = (one) => item.records[one.record].checks.some((check) => check.places?.includes(one.cell?.path));
  const again = (key) => targets.find((one) => one.key === key)
    ?? targets.find((one) => wanted(one) && isInAFailedCheck(one)) ?? targets.find(wanted) ?? targets[0];

  async function open(one, find = () => again()) {
    const shown = await api("GET", `${path}/items/${one.item}`);
    if (one !== entry) values.scrollTop = 0;
    entry = one;
    take(shown);
    await choose(find() ?? targets[0]);
  }

  function finish() {
    [entry, item, target] = [];
    root.classList.add("done");
    drawList();
    const reading = ["running", "waiting"].includes(job.state) && !isSample;
    fill(finished, empty(isSample ? "The sample is checked" : "Nothing is left to review",
      reading ? "The job may still be reading, so more can come." : "Every decision is saved.",
      h("a.button.primary", { href: `#${path}/sign-off` }, "Go to the sign-off"),
      reading && button("Look again", act.next), made.length > 0 && button("Undo", act.undo, { key: "U" })));
    finished.querySelector("a").focus();
  }

  /** Goes on to the next doubt, and from the end round to those that were passed over. */
  async function advance(from = targets.indexOf(target)) {
    const here = item && targets.slice(from + 1).find(wanted);
    if (here) return choose(here);
    const after = () => course.entries.slice(course.entries.indexOf(entry) + 1).find((one) => one.open);
    while (!after() && course.hasMore) await course.more();
    let next = after() ?? course.entries.find((one) => one.open);
    if (!next && !isSample) {
      const known = new Set(course.entries.map((one) => one.item));
      const { entries } = await queueOf(job, false);
      course.entries.push(...entries.filter((one) => !known.has(one.item)));
      next = course.entries.find((one) => entries.some((fresh) => fresh.item === one.item));
    }
    return next ? open(next) : finish();
  }

  function retreat() {
    const here = item && targets.slice(0, targets.indexOf(target)).findLast(wanted);
    const before = course.entries.slice(0, entry && course.entries.indexOf(entry)).at(-1);
    return here ? choose(here) : before && open(before, () => targets.findLast(wanted));
  }

  /** Saves a change at once. Then `key` is chosen, or without one the next doubt. */
  async function decide(change, key) {
    const [chosen, from] = [target?.key, targets.indexOf(target)];
    const failing = () => item.records.flatMap((own) => own.checks.filter((check) => check.outcome === "failed"));
    const failed = failing().length;
    const body = { version: item.version, by: person(), note: note.value, changes: [{ record: target?.record, ...change }] };
    try {
      take(await api("POST", `${path}/items/${item.id}/decisions`, body));
    } catch (error) {
      if (error.status !== 409) throw error;
      await open(entry, () => again(chosen));
      throw new Error(`Not saved${change.text ? ` (${change.text})` : ""}. ${error.message}`);
    }
    note.value = "";
    if (change.action !== "undo") made.push({ entry, key: chosen, number: item.made.at(-1) });
    await course.decided(entry, targets);
    drawList();
    if (change.action === "correct" && failing().length > failed) {
      await choose(again(chosen));
      throw new Error(`Saved, but a check fails now: ${failing().at(-1).detail}. U undoes it, and N goes on.`);
    }
    // Doubts that were passed over in this file come before the next file.
    const later = targets.slice(from + 1).find(wanted) ?? targets.find(wanted);
    await (key ? choose(again(key)) : later ? choose(later) : advance(targets.length));
  }

  const onValue = (action, more, key) => target?.cell && decide({ action, place: target.place, ...more }, key);
  const addRow = (record, name) => decide({ action: "add_row", record, place: name },
    `${record} value ${name}.${item.records[record].tables[name].length + 1}.${Object.keys(item.columns[name])[0]}`);

  function ask(heading, label, hint, text, change) {
    const input = h("input", { value: text });
    dialog(heading, labelled(label, input, hint), "Save", () => change(input.value))
      .addEventListener("close", () => item && choose(target));
  }

  const act = Object.fromEntries(Object.entries({
    accept: () => (target?.duplicate ? decide({ action: "duplicate", text: target.duplicate })
      : target?.failed ? decide({ action: "accept_check", check: target.check })
        : onValue(target?.cell.answer == null ? "absent" : "confirm")),
    absent: () => (target?.duplicate ? decide({ action: "duplicate" }) : onValue("absent")),
    rival: () => target?.cell?.rival && onValue("take_rival"),
    async pick(place) {
      if (!target?.cell) throw new Error("Choose a value first. Then click where it is printed.");
      await onValue("correct", place, target.key);
      toast(`Took ${target.cell.answer}. U undoes it.`);
    },
    type(first) {
      if (!target?.cell) return;
      const save = (text) => run(() => (text.trim() ? onValue("correct", { text }) : onValue("absent")));
      const isBegun = typeof first === "string";
      const input = fill(card, typingCard(target, isBegun ? first : target.cell.answer, save, () => run(() => choose(target))))
        .querySelector("input");
      input.focus();
      if (!isBegun) input.select();
    },
    next: () => advance(),
    previous: retreat,
    async undo() {
      const last = made.at(-1);
      if (last && last.entry.item !== item?.id) await open(course.entries.find((one) => one.item === last.entry.item) ?? last.entry);
      if (!item) return;
      made.pop();
      await decide({ action: "undo", record: 0, undoes: last?.number }, last?.key ?? target?.key);
      toast("Undone.");
    },
    addRow,
    insertRow: () => target?.table && addRow(target.record, target.table),
    removeRow: () => target?.row && decide({ action: "remove_row", place: `${target.table}.${target.row}` }, target.key),
    split: () => ask("Change the split", "The first page of each document", `Such as 1, 3, 4. The file has ${item.pages} pages.`,
      item.records.map((record) => record.pages[0]).join(", "), async (text) => {
        await decide({ action: "split", record: 0, starts: (text.match(/\d+/g) ?? []).map(Number) }, target?.key);
        toast(job.out ? "Saved. Run the command again to read it so." : "Saved. The file is being read again.");
      }),
    duplicate: (record) => ask("Mark as a duplicate", "The document that it repeats", "Leave it empty if it repeats none.",
      item.records[record].duplicate_of, (text) => decide({ action: "duplicate", record, text }, target?.key)),
  }).map(([name, action]) => [name, (...given) => (OPENING.includes(name) ? runNext : run)(() => action(...given))]));

  function neighbour(key) {
    const step = ["ArrowUp", "ArrowLeft"].includes(key) ? -1 : 1;
    const others = step > 0 ? targets.slice(targets.indexOf(target) + 1) : targets.slice(0, targets.indexOf(target)).reverse();
    const inColumn = (one) => one.table !== target.table || one.record !== target.record || one.column === target.column;
    return target.row && ["ArrowUp", "ArrowDown"].includes(key) ? others.find(inColumn) : others[0];
  }

  function press(event) {
    const { key, target: at } = event, letter = key.length === 1 ? key.toLowerCase() : key;
    if (at.closest("form, input") || event.altKey) return;
    const isArrow = key.startsWith("Arrow"), isOnValue = at.matches("[data-key]");
    const action = event.ctrlKey || event.metaKey ? letter === "z" && act.undo
      : key === "Enter" ? isOnValue && act.accept
        : isArrow && at.matches(".entry") ? () => at[key === "ArrowUp" ? "previousSibling" : "nextSibling"]?.focus()
          : isArrow ? isOnValue && (() => neighbour(key) && run(() => choose(neighbour(key))))
            : key === "?" ? showKeys
              : /^\d$/.test(key) ? () => act.type(key)
                : act[ACTIONS[letter]] ?? (item && viewer.keys[letter]);
    if (!action) return;
    event.preventDefault();
    if (isArrow || !event.repeat) action();
  }

  const keyOf = (event) => event.target.closest("[data-key]")?.dataset.key;
  values.addEventListener("click", (event) => keyOf(event) && runNext(() => item && choose(again(keyOf(event)))));
  values.addEventListener("dblclick", (event) => keyOf(event) && runNext(() => {}).then(act.type));
  const everything = h("input", { type: "checkbox", onchange: () => runNext(async () => {
    course = await queueOf(job, everything.checked);
    await (course.entries.length ? open(course.entries[0]) : finish());
  }) });

  const root = h("div.review", { tabindex: -1, onkeydown: press },
    h("nav.queue", { "aria-label": isSample ? "Sample" : "Queue" },
      h("div.tools", {}, h("span", { role: "status" }, left), !isSample && h("label.row", {}, everything, "Show all")), list),
    viewer.element,
    h("section.panel", { "aria-label": "Values" },
      h("div.tools", {}, title, h("div.row", {},
        button("Undo", act.undo, { kind: "small", key: "U" }), button("Next", act.next, { kind: "small", key: "N" }),
        button("Keys", showKeys, { kind: "small", key: "?" }))),
      h("div.chosen.stack", {}, h("div", { "aria-live": "polite" }, card), failure, note), values),
    finished);
  document.getElementById("screen").addEventListener("shown", () => run(async () => {
    const first = course.entries.find((one) => one.open);
    await (first ? open(first) : finish());
  }), { once: true, signal });
  return root;
}
