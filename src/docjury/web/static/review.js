// The review screen: the queue, the page and the values, and the decisions on them.

import { api, person } from "./api.js";
import { ACCEPTING, accountsOf, choiceCard, placingCard, showKeys, typingCard } from "./choice.js";
import { queueOf, sampleOf } from "./courses.js";
import { button, count, dialog, empty, fill, h, labelled, problem, toast, words } from "./dom.js";
import { recordsView, targetsOf } from "./record.js";
import { turnsIn, typeInto } from "./turns.js";
import { pageViewer } from "./viewer.js";

const ACTIONS = {
  a: "accept", r: "rival", e: "type", F2: "type", x: "absent", n: "next", p: "previous", u: "undo",
  i: "rowBelow", Delete: "removeRow", Escape: "cancel",
};
const BEGINS_A_VALUE = /^[\d\-−+.,(]$/, EDITS = /^(Enter|Escape|Backspace|Delete|Home|End|F2|Arrow\w+)$/;
const POLL_MS = 2000;

/** With `firstItem`, it shows every document and begins at that one. */
export async function reviewScreen(job, isSample, firstItem, signal) {
  const path = `/jobs/${job.id}`;
  let course = await (isSample ? sampleOf(job) : queueOf(job, Boolean(firstItem)));
  let entry, item, targets = [], target, made = [], revision;
  /** The input in which a value is being typed, and the row that awaits a click on the page. */
  let typing, placing;

  const viewer = pageViewer((page, box) => onTheItem("pick", { page, box }));
  const [list, left, title, card, failure, news, values, finished] =
    ["div.entries", "b", "h2", "div.stack", "div", "div", "div.values", "div.finished"].map((tag) => h(tag));
  const note = h("input", { placeholder: "Note for the next decision", "aria-label": "Note for the next decision", maxlength: 2000,
    onkeydown: ({ key }) => key === "Enter" && root.focus() });
  const root = h("div.review", { tabindex: -1 });

  function complain(text) {
    if (item) fill(failure, problem(text));
    else toast(text);
  }
  const unused = (keys) => (keys ? `\nWhat you typed meanwhile was not used: ${keys}` : "");
  const turns = turnsIn(root, (error, keys) => {
    complain(error.message + unused(keys));
    typing?.focus();
  });
  const run = (action, key) => turns.take(() => {
    if (!typing) fill(failure);
    return action();
  }, key);
  // A click means what was on the screen when it was made, whatever has been chosen by its turn.
  function onTheItem(name, given) {
    const meant = entry;
    run(async () => {
      if (meant !== entry) await open(meant);
      await act[name](given);
    });
  }
  function onTheTarget(name, given) {
    const meant = target;
    run(() => meant === target && act[name](given));
  }

  function drawList() {
    fill(left, course.left);
    fill(list, course.entries.map((one) => h("button.entry",
      { type: "button", tabindex: one === (entry ?? course.entries[0]) ? 0 : -1, "aria-current": one === entry && "true", onclick: () => run(() => open(one)) },
      h("span", { title: one.title }, h("span.name", {}, one.title.split("/").at(-1)), one.note && h("small.soft", {}, one.note)), h(one.open ? "span.open" : "span.soft", {}, one.open || (["failed", "skipped"].includes(one.status) ? one.status : "✓")))),
    course.hasMore && button("Show more", () => run(() => course.more().then(drawList)), { kind: "small" }));
  }

  /** The chosen value, or those that the chosen check holds back. */
  const chosenCells = () => targets.filter((one) => one.cell && (one === target
    || (ACCEPTING[target?.failed?.kind] && one.record === target.record && target.failed.places?.includes(one.cell.path)))).map(({ cell }) => cell);

  function marks() {
    const chosen = chosenCells(), cells = targets.flatMap(({ cell }) => (chosen.includes(cell) ? [] : cell?.evidence ?? []));
    return [
      ...chosenCells().flatMap((cell) => cell.evidence).map((one) => ({ ...one, kind: "value" })),
      ...(target?.cell?.rival?.box ? [{ ...target.cell.rival, kind: "rival" }] : []),
      ...cells.map((one) => ({ ...one, kind: "other" })),
    ];
  }

  async function choose(chosen) {
    [target, typing, placing] = [chosen];
    const record = item.records[target?.record], scrolled = root.parentElement?.scrollTop;
    fill(card, target ? choiceCard(target, record, onTheTarget) : h("p.soft", {}, item.error ?? (item.records.length && item.schemas.length
      ? "It was skipped. To have it read, choose its kind below." : "Nothing was read from this file.")));
    for (const old of values.querySelectorAll("[aria-current]")) Object.assign(old, { ariaCurrent: null, tabIndex: -1 });
    const element = target && values.querySelector(`[data-key="${CSS.escape(target.key)}"]`);
    if (element) Object.assign(element, { ariaCurrent: "true", tabIndex: 0 });
    // A note or a name that is being typed keeps its keys.
    if (!document.activeElement.matches("input:not([type=checkbox])")) (element || root).focus({ preventScroll: true });
    // Only the values scroll, so that on a narrow screen the page stays in sight.
    element?.scrollIntoView({ block: "nearest", inline: "nearest" });
    root.parentElement?.scrollTo({ top: scrolled });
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
    const isLogOpen = shown.id === item?.id && values.querySelector("details.record")?.open;
    [item, targets] = [shown, targetsOf(shown)];
    root.classList.remove("done");
    fill(title, item.file.split("/").at(-1)).title = item.file;
    const scrolled = values.scrollTop;
    fill(values, item.outdated && problem(`This result is out of date: ${item.outdated}. Run the job again.`), recordsView(item, onTheItem));
    values.querySelector("details.record")?.toggleAttribute("open", Boolean(isLogOpen));
    fill(news, item.awaits_split && h("p.notice", { role: "status" }, `The file is now ${count(item.records.length, "document")}, as it was split and sorted. `,
      job.out ? "Run the command again to read it so." : "It is being read again, and its values follow."));
    entry.status = item.status;
    course.recount(entry, targets);
    values.scrollTop = scrolled;
    drawList();
    list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  const wanted = (one) => course.wants(item, one);
  const isInAFailedCheck = (one) => item.records[one.record].checks.some((check) => check.places?.includes(one.cell?.path));
  const again = (key) => targets.find((one) => one.key === key)
    ?? targets.find((one) => wanted(one) && ACCEPTING[one.failed?.kind])
    ?? targets.find((one) => wanted(one) && isInAFailedCheck(one)) ?? targets.find(wanted) ?? targets[0];

  async function open(one, find = () => again()) {
    const shown = await api("GET", `${path}/items/${one.item}`);
    if (one !== entry) values.scrollTop = 0;
    entry = Object.assign(one, { wasOpened: true });
    take(shown);
    await choose(find() ?? targets[0]);
  }

  function finish() {
    [entry, item, target, typing, placing] = [];
    root.classList.add("done");
    drawList();
    const reading = ["running", "waiting"].includes(job.state) && !isSample;
    fill(finished, course.entries.some((one) => one.open)
      ? empty("There is more to review", "The job has changed meanwhile.", button("Go on", () => run(act.next), { kind: "primary", key: "N" }))
      : empty(isSample ? "The sample is checked" : "Nothing is left to review",
        reading ? "The job may still be reading, so more can come." : "Every decision is saved.",
        h("a.button.primary", { href: `#${path}/sign-off` }, "Go to the sign-off"),
        made.length > 0 && button("Undo", () => run(act.undo), { key: "U" })));
    finished.querySelector(".primary").focus();
  }

  /** The list follows what others do. The open document stays as the reviewer saw it, unless it awaits its new reading. */
  async function follow() {
    const before = turns.taken, [asked, now] = [course, await api("GET", `${path}/queue?limit=1`)];
    if (now.revision === revision) return;
    const takeOver = await asked.reload();
    const shown = item && await api("GET", `${path}/items/${item.id}`).catch((error) => {
      if (error.status !== 404) throw error;
    });
    if (turns.isBusy || turns.taken !== before || signal.aborted) return;
    const listed = () => JSON.stringify([course.left, course.entries]), was = listed();
    revision = now.revision;
    takeOver();
    if (shown) course.recount(entry, targetsOf(shown));
    if (listed() !== was) (item ? drawList : finish)();
    if (!shown || (shown.version === item.version && JSON.stringify(shown.records) === JSON.stringify(item.records))) return;
    const show = () => run(() => open(entry, () => again(target?.key)));
    if (item.awaits_split && !typing && !document.querySelector("dialog")) return show();
    fill(news, h("p.notice", { role: "status" }, "This document has changed meanwhile. ", button("Show it as it is now", show, { kind: "small" })));
  }

  /** Goes on to the next doubt, and from the end round to those that were passed over. */
  async function advance(from = targets.indexOf(target)) {
    const here = item && targets.slice(from + 1).find(wanted);
    if (here) return choose(here);
    const after = () => course.entries.slice(course.entries.indexOf(entry) + 1).find((one) => one.open);
    while (!after() && course.hasMore) await course.more();
    let next = after() ?? course.entries.find((one) => one.open);
    if (!next && !isSample) {
      (await course.reload())();
      next = course.entries.find((one) => one.open);
    }
    return next ? open(next) : finish();
  }

  function retreat() {
    const here = item && targets.slice(0, targets.indexOf(target)).findLast(wanted);
    const before = course.entries.slice(0, entry && course.entries.indexOf(entry)).at(-1);
    return here ? choose(here) : before && open(before, () => targets.findLast(wanted));
  }

  /** Saves a change at once. Then the target that `find` gives is chosen, or without it the next doubt. */
  async function decide(change, find) {
    const [chosen, from, by] = [target?.key, targets.indexOf(target), person()];
    const failing = () => item.records.flatMap((own) => own.checks.filter((check) => check.outcome === "failed"));
    const failed = failing().length;
    const body = { version: item.version, by, note: note.value, changes: [{ record: target?.record, ...change }] };
    fill(failure);
    try {
      take(await api("POST", `${path}/items/${item.id}/decisions`, body));
    } catch (error) {
      if (error.status !== 409) throw error;
      await open(entry, () => again(chosen));
      throw new Error(`Not saved${change.text ? ` (${change.text})` : ""}. ${error.message}`);
    }
    note.value = "";
    if (change.action !== "undo") made.push({ entry, key: chosen, by, number: item.made.at(-1) });
    await course.decided(entry, targets);
    drawList();
    if (["correct", "take_rival"].includes(change.action) && failing().length > failed) {
      await choose(again(chosen));
      throw new Error(`Saved, but a check fails now: ${failing().at(-1).detail.replace(/\.$/, "")}. U undoes it, and N goes on.`);
    }
    // Doubts that were passed over in this file come before the next file.
    const later = targets.slice(from + 1).find(wanted) ?? targets.find(wanted);
    await (find ? choose(find()) : later ? choose(later) : advance(targets.length));
  }

  const staying = (key = target?.key) => () => again(key);
  const onValue = (action, more, find) => target?.cell && decide({ action, place: target.place, ...more }, find);

  function addRow(change) {
    const ids = () => item.records[change.record].ids ?? {}, known = new Set(Object.values(ids()));
    const isNew = (id) => id?.includes("added ") && !known.has(id);
    return decide({ action: "add_row", ...change },
      () => targets.find((one) => one.record === change.record && one.row && isNew(ids()[one.cell.path])) ?? again(target?.key));
  }
  const rowAt = (step) => target?.row && addRow({ record: target.record, place: `${target.table}.${target.row + step}`, parent: target.parent });

  /** Keys that were typed before the question could be seen are no answer to it. */
  function ask(heading, body, confirm, change, isGrave) {
    const keys = turns.drop();
    if (keys) complain(unused(keys).trim());
    dialog(heading, body, confirm, () => void run(change), isGrave)
      .addEventListener("close", () => turns.isBusy || typing || values.querySelector("[aria-current]")?.focus());
  }

  function acceptCheck({ failed, check, record }) {
    if (failed.reviewed_by || failed.kind === "awaits_reading") return advance();
    if (failed.kind === "split") return act.split();
    if (failed.kind === "sorting") return decide({ action: "accept_check", record, check });
    const why = h("input", { value: note.value, maxlength: 2000 });
    const { question, advice, confirm } = ACCEPTING[failed.kind] ?? { question: "Is the document itself wrong?", confirm: "Accept that it fails",
      advice: "Accept this only if every value in it was read as it is printed. The failure stays on record, with your name." };
    ask(question,
      [failed.kind === "bank_account" ? accountsOf(failed) : h("p.reason", {}, failed.detail), h("p", {}, advice), labelled("Note", why)],
      confirm, () => {
        note.value = why.value;
        return decide({ action: "accept_check", record, check });
      }, true);
  }

  async function takeBack(undoes, key) {
    await decide({ action: "undo", record: 0, undoes }, staying(key));
    made = made.filter((one) => one.number !== undoes);
    toast("Undone.");
  }

  const act = {
    accept: () => (target?.duplicate ? decide({ action: "duplicate", text: target.duplicate })
      : target?.failed ? acceptCheck(target)
        : onValue(target?.cell.answer == null ? "absent" : "confirm")),
    absent: () => (target?.duplicate ? decide({ action: "duplicate" }) : onValue("absent")),
    rival: () => target?.cell?.rival && onValue("take_rival"),
    choose: (key) => choose(again(key)),
    async pick(place) {
      if (placing) return addRow({ ...placing, ...place });
      if (!target?.cell) throw new Error("Choose a value first. Then click where it is printed.");
      await onValue("correct", place, staying());
      toast(`Took ${target.cell.answer}. U undoes it.`);
    },
    type(first) {
      if (!target?.cell) throw new Error(`Choose a value first, and then type it.${unused((first ?? "") + turns.drop())}`);
      typing = h("input", { value: first ?? target.cell.answer, maxlength: 2000, autocomplete: "off", "aria-label": `Value of ${target.label}` });
      placing = null;
      fill(card, typingCard(target, typing, onTheTarget));
      typing.focus();
      if (!first) typing.select();
    },
    save: () => typing && (typing.value.trim() ? onValue("correct", { text: typing.value }) : onValue("absent")),
    cancel: () => item && choose(target),
    next: () => advance(),
    previous: retreat,
    async undo() {
      const last = made.findLast((one) => one.by === person());
      if (last && last.entry.item !== item?.id) await open(course.entries.find((one) => one.item === last.entry.item) ?? last.entry);
      if (last && item.decisions.some((one) => one.number === last.number && one.state === "undone")) {
        made = made.filter((one) => one !== last);
        throw new Error("That decision was undone already.");
      }
      if (item) await takeBack(last?.number, last?.key);
    },
    takeBack: (number) => takeBack(number),
    addRow,
    placeRow(change) {
      [placing, typing] = [change];
      fill(card, placingCard(change.place, onTheTarget));
    },
    rowAbove: () => rowAt(0),
    rowBelow: () => rowAt(1),
    rowWithin: (place) => addRow({ record: target.record, place, parent: target.row }),
    removeRow: () => target?.row && decide({ action: "remove_row", place: `${target.table}.${target.row}` }, staying()),
    async turnSigns(record) {
      await decide({ action: "turn_signs", record }, staying());
      toast("The amounts' signs are turned. U undoes it.");
    },
    split() {
      const starts = h("input", { value: item.records.map((record) => record.pages[0]).join(", ") });
      ask("Change the split", labelled("The first page of each document", starts, `Such as 1, 3, 4. The file has ${item.pages} pages.`), "Save", async () => {
        await decide({ action: "split", record: 0, starts: (starts.value.match(/\d+/g) ?? []).map(Number) }, staying());
        toast(item.awaits_split && !job.out ? "Saved. The file is being read again." : "Saved.");
      });
    },
    skip: () => act.sort({ record: target.record, text: "none" }),
    sort({ record, text }) {
      const isSkipped = text === "none";
      ask(isSkipped ? "Skip this document?" : `Read it as: ${words(text).toLowerCase()}?`,
        h("p", {}, isSkipped ? "It stays in the list as skipped, and in no total." : "Its values are read anew, with that kind's fields."),
        isSkipped ? "Skip it" : "Read it so", () => decide({ action: "sort", record, text }, staying()));
    },
    duplicate(record) {
      const other = h("input", { value: item.records[record].duplicate_of });
      ask("Mark as a duplicate", labelled("The document that it repeats", other, "A file of this job or of an earlier one. Leave it empty if it repeats none."), "Save",
        () => decide({ action: "duplicate", record, text: other.value }, staying()));
    },
  };

  function neighbour(key) {
    const step = ["ArrowUp", "ArrowLeft"].includes(key) ? -1 : 1;
    const others = step > 0 ? targets.slice(targets.indexOf(target) + 1) : targets.slice(0, targets.indexOf(target)).reverse();
    const inColumn = (one) => one.table !== target.table || one.record !== target.record || one.column === target.column;
    return target.row && ["ArrowUp", "ArrowDown"].includes(key) ? others.find(inColumn) : others[0];
  }

  /** What a key does, once it is its turn. `text` is what it would type. */
  function actionOf(key, text) {
    if (typing) return { Enter: act.save, Escape: act.cancel }[key] ?? (() => typeInto(typing, key, text));
    const letter = text ? text.toLowerCase() : key;
    if (key === "Enter") return act.accept;
    if (key.startsWith("Arrow")) return () => target && neighbour(key) && choose(neighbour(key));
    if (key === "Paste" || BEGINS_A_VALUE.test(text)) return () => act.type(text);
    return key === "?" ? showKeys : act[ACTIONS[letter]] ?? (item && viewer.keys[letter]);
  }
  const runKey = (key, text) => run(() => actionOf(key, text)?.(), text || key);

  /** The focus falls to the body while the values are drawn again. */
  const isOurs = (at) => at === typing || ((at.contains(root) || root.contains(at)) && !at.closest("form, select, input:not([type=checkbox])"));

  function press(event) {
    const { key, target: at } = event, isCommand = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    if (!root.isConnected || !isOurs(at) || event.isComposing) return;
    if (isCommand && key.toLowerCase() === "z" && !typing) {
      event.preventDefault();
      return event.repeat || run(act.undo, "Undo");
    }
    const text = [...key].length === 1 ? key : "", isArrow = key.startsWith("Arrow");
    if (isCommand || (event.altKey && !(text && (typing || turns.isBusy))) || !(text || EDITS.test(key))) return;
    if (!turns.isBusy) {
      const isOnAControl = at !== typing && at.matches("button:not([data-key]), a, summary, input, .frame");
      if (at === typing && key !== "Enter" && key !== "Escape") return;
      if (isArrow && at.matches(".entry")) {
        event.preventDefault();
        return at[["ArrowUp", "ArrowLeft"].includes(key) ? "previousSibling" : "nextSibling"]?.focus();
      }
      if ((isOnAControl && (isArrow || key === "Enter" || key === " ")) || !actionOf(key, text)) return;
    }
    event.preventDefault();
    // A key that is held down decides only once.
    if (!event.repeat || (isArrow && !turns.isBusy)) runKey(key, text);
  }

  function paste(event) {
    if (!root.isConnected || !isOurs(document.activeElement) || (typing && !turns.isBusy)) return;
    event.preventDefault();
    const text = event.clipboardData.getData("text").replace(/\s+/g, " ").trim();
    if (text) runKey("Paste", text);
  }
  document.addEventListener("keydown", press, { signal });
  document.addEventListener("paste", paste, { signal });

  const keyOf = (event) => event.target.closest("[data-key]")?.dataset.key;
  values.addEventListener("click", (event) => keyOf(event) && onTheItem("choose", keyOf(event)));
  values.addEventListener("dblclick", (event) => keyOf(event) && onTheItem("type"));
  const everything = h("input", { type: "checkbox", checked: Boolean(firstItem), onchange: () => run(async () => {
    course = await queueOf(job, everything.checked);
    await (course.entries.length ? open(course.entries[0]) : finish());
  }) });

  fill(root,
    h("nav.queue", { "aria-label": isSample ? "Sample" : "Queue" },
      h("div.tools", {}, h("span", { role: "status" }, left), !isSample && h("label.row", {}, everything, "Show all")), list),
    viewer.element,
    h("section.panel", { "aria-label": "Values" },
      h("div.tools", {}, title, h("div.row", {},
        button("Undo", () => run(act.undo), { kind: "small", key: "U" }), button("Next", () => run(act.next), { kind: "small", key: "N" }),
        button("Keys", showKeys, { kind: "small", key: "?" }))),
      h("div.chosen.stack", {}, news, h("div", { "aria-live": "polite" }, card), failure, note), values),
    finished);
  document.getElementById("screen").addEventListener("shown", async () => {
    await run(async () => {
      const named = () => course.entries.find((one) => one.item === firstItem);
      while (firstItem && !named() && course.hasMore) await course.more();
      const first = named() ?? course.entries.find((one) => one.open);
      return first ? open(first) : finish();
    });
    while (await new Promise((done) => setTimeout(done, POLL_MS, true)) && !signal.aborted) {
      if (!document.hidden && !turns.isBusy) await follow().catch((error) => toast(error.message));
    }
  }, { once: true, signal });
  return root;
}
