// The two orders in which a reviewer meets values: the queue of doubts, and a sample.
// A course's `reload` gives a function that takes the news over, so that news which came too late can be left.

import { api } from "./api.js";
import { count } from "./dom.js";

const PAGE = 50, MOST = 500;

/** An entry has an `item`, a `title` and a `note`. Entries keep their places while the reviewer works. */
export async function queueOf({ id: job, summary }, everything) {
  const ask = (limit, last) =>
    api("GET", `/jobs/${job}/queue?limit=${limit}&everything=${everything}${last ? `&doubt=${last.doubt}&after=${last.id}` : ""}`);
  const left = ({ open }) => `${count(open, "doubt")} left`;
  let last;

  function merge(answer, limit) {
    const held = new Map(course.entries.map((entry) => [entry.item, entry]));
    for (const { id, file, name, status, open } of answer.items) {
      held.set(id, Object.assign(held.get(id) ?? {}, { item: id, title: file, note: !summary.schemas.length && name, status, open }));
    }
    last = answer.items.at(-1) ?? last;
    Object.assign(course, { entries: [...held.values()], hasMore: answer.items.length === limit, left: left(answer) });
  }

  const course = {
    entries: [],
    wants: (item, target) => target.open,
    more: async () => merge(await ask(PAGE, last), PAGE),
    async reload() {
      const limit = Math.min(Math.max(PAGE, course.entries.length), MOST), answer = await ask(limit);
      return () => {
        const listed = new Set(answer.items.map((one) => one.id));
        course.entries = course.entries.filter((entry) => entry.wasOpened || listed.has(entry.item));
        for (const entry of course.entries) entry.open = 0;
        merge(answer, limit);
      };
    },
    recount(entry, targets) {
      entry.open = targets.filter((target) => target.open).length;
    },
    async decided(entry, targets) {
      course.recount(entry, targets);
      course.left = left(await ask(1));
    },
  };
  await course.more();
  return course;
}

export async function sampleOf({ id: job, summary }) {
  let waiting;
  const course = {
    entries: [],
    hasMore: false,
    wants: (item, target) => waiting.has(`${item.id} ${target.record} ${target.place}`),
    async reload() {
      const values = ((await api("GET", `/jobs/${job}/sign-off`)).sample?.values ?? []).filter((one) => one.item);
      return () => {
        const open = values.filter((one) => one.verdict === "open");
        const entries = new Map(course.entries.map((entry) => [entry.item, Object.assign(entry, { open: 0 })]));
        for (const { item, file, name, verdict } of values) {
          if (!entries.has(item)) entries.set(item, { item, title: file, note: !summary.schemas.length && name, open: 0 });
          entries.get(item).open += verdict === "open";
        }
        waiting = new Set(open.map((one) => `${one.item} ${one.record} ${one.place}`));
        [course.entries, course.left] = [[...entries.values()], `${open.length} of ${values.length} left to check`];
      };
    },
    recount() {}, // Only the server knows a sampled value's verdict.
    decided: async () => (await course.reload())(),
  };
  await course.decided();
  return course;
}
