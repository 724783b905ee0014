// Choosing files and folders.

import { button, count, fill, h } from "./dom.js";

async function* within(entry) {
  if (entry.isFile) {
    yield { name: entry.fullPath.slice(1), file: await new Promise((done, fail) => entry.file(done, fail)) };
    return;
  }
  // A reader gives a folder's entries a hundred at a time.
  const reader = entry.createReader();
  for (let part; (part = await new Promise((done, fail) => reader.readEntries(done, fail))).length;) {
    for (const child of part) yield* within(child);
  }
}

async function dropped({ items }) {
  const found = [];
  const tops = [...items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  for (const [entry, file] of tops) {
    if (entry) for await (const one of within(entry)) found.push(one);
    else found.push({ name: file.name, file });
  }
  return found;
}

/** `take` gets a list of `{name, file}`, without hidden files. */
export function dropZone(text, take) {
  const give = (files) => take(files.filter(({ name }) => !/(^|\/)\./.test(name)));
  const picker = (label, attributes) => {
    const onchange = () => {
      give([...input.files].map((file) => ({ name: file.webkitRelativePath || file.name, file })));
      input.value = "";
    };
    const input = h("input", { type: "file", multiple: true, hidden: true, onchange, ...attributes });
    return [input, button(label, () => input.click())];
  };
  const zone = h("div.drop", {
    ondragover: () => zone.classList.add("over"),
    ondragleave: () => zone.classList.remove("over"),
    ondrop: async (event) => {
      zone.classList.remove("over");
      give(await dropped(event.dataTransfer));
    },
  }, h("p", {}, text), h("div.row", {}, picker("Choose files"), picker("Choose a folder", { webkitdirectory: true })));
  return zone;
}

const MOST_LISTED = 6;

/**
 * A drop zone that keeps its files in `files`. `changed` gets those that came, if any did.
 * If it `swaps`, a drop takes the place of the files before it, unless the person says that it adds to them.
 */
export function fileChooser(text, changed = () => {}, { swaps = false } = {}) {
  const files = [], list = h("div.stack.chosen-files", { role: "status" }), adds = h("input", { type: "checkbox" });
  const drop = (...range) => () => {
    files.splice(...range);
    show([]);
  };
  function show(more) {
    adds.checked &&= files.length > 0;
    fill(list, files.slice(0, MOST_LISTED).map(({ name }, at) => h("div.row.grows", {}, h("span", {}, name),
      button("Remove", drop(at, 1), { kind: "small", "aria-label": `Remove ${name}` }))),
    files.length > 1 && h("div.row.grows", {}, h("span.soft", {}, `${count(files.length, "file")} in all`), button("Clear", drop(0), { kind: "small" })),
    swaps && files.length > 0 && h("label.row.soft", {}, adds, "Keep these when I choose more"));
    changed(more);
  }
  const identity = ({ name, file }) => `${name} ${file.size} ${file.lastModified}`;
  const zone = dropZone(text, (given) => {
    if (!given.length) return;
    if (swaps && !adds.checked) files.length = 0;
    const held = new Set(files.map(identity)), more = given.filter((one) => !held.has(identity(one)));
    for (const one of more) files.push(one);
    show(more);
  });
  return { files, element: h("div.stack", {}, zone, list) };
}
