// A document's page, zoomed to its boxes. A click or a drag on it picks a place.

import { api, request } from "./api.js";
import { attempt, button, fill, h, labelled, loading, problem } from "./dom.js";

const KEPT_IMAGES = 12, LINE_PIXELS = 19, MOST_ZOOM = 6;
const images = new Map();

async function imageOf(sha, page) {
  const key = `/pages/${sha}/${page}`;
  const address = images.get(key) ?? URL.createObjectURL(await (await request("GET", key)).blob());
  images.delete(key);
  images.set(key, address);
  for (const [old, stale] of [...images].slice(0, -KEPT_IMAGES)) {
    images.delete(old);
    URL.revokeObjectURL(stale);
  }
  return address;
}

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const around = (boxes) => [0, 1, 2, 3].map((side) => Math[side < 2 ? "min" : "max"](...boxes.map((box) => box[side])));

function place(element, [left, top, right, bottom]) {
  element.style.inset = [top, 1 - right, 1 - bottom, left].map((part) => `${100 * part}%`).join(" ");
  return element;
}

/** `pick`, if given, gets a page's number and a box, which for a click is a point. */
export function pageViewer(pick) {
  const image = h("img", { alt: "", draggable: "false" }), boxes = h("div"), message = h("div.over-page");
  const paper = h(pick ? "div.paper.picks" : "div.paper", { hidden: true }, image, boxes);
  const frame = h("div.frame", { tabindex: 0, role: "group", "aria-label": "The page" }, message, paper);
  const position = h("span.soft");
  let file, marks = [], page, zoom = 1, turn = 0;

  function setZoom(wanted, centre) {
    const [x, y] = centre ?? [
      (frame.scrollLeft + frame.clientWidth / 2) / paper.offsetWidth,
      (frame.scrollTop + frame.clientHeight / 2) / paper.offsetHeight,
    ];
    zoom = clamp(wanted, 0.25, MOST_ZOOM);
    paper.style.width = `${100 * zoom}%`;
    frame.scrollTo(x * paper.offsetWidth - frame.clientWidth / 2, y * paper.offsetHeight - frame.clientHeight / 2);
  }

  const fullHeight = () => frame.clientWidth * image.naturalHeight / image.naturalWidth;
  const whole = () => setZoom(Math.min(1, frame.clientHeight / fullHeight()));

  /** Large enough to read, and with the rival in sight if both fit. */
  function zoomToMarks() {
    const own = marks.filter((mark) => mark.page === page && mark.kind !== "other").map((mark) => mark.box);
    if (!own.length) return setZoom(1, [0.5, 0]);
    const fitting = ([left, top, right, bottom]) =>
      Math.min(0.8 / (right - left), 0.8 * frame.clientHeight / ((bottom - top) * fullHeight()));
    const box = fitting(around(own)) >= 1 ? around(own) : own[0];
    const legible = LINE_PIXELS / ((own[0][3] - own[0][1]) * fullHeight());
    const wanted = clamp(Math.min(legible, fitting(box)), 1, 3);
    // A value's label mostly stands to its left.
    const x = Math.min((box[0] + box[2]) / 2, Math.max(box[2] - 0.4 / wanted, 0));
    setZoom(wanted, [x, (box[1] + box[3]) / 2]);
  }

  function passwordForm() {
    const password = h("input", { type: "password", autocomplete: "off" }), failure = h("div");
    const onsubmit = attempt(failure, async () => {
      if (file.unlock) return file.unlock(password.value);
      await api("POST", `/pages/${file.sha256}/unlock`, { password: password.value });
      await open(page);
    });
    return h("form.stack", { onsubmit }, labelled("This PDF is locked. Its password:", password), failure,
      h("button.primary", {}, "Unlock"));
  }

  async function open(number) {
    const own = ++turn;
    page = clamp(number, 1, file.pages || 1);
    fill(position, `Page ${page} of ${file.pages || "?"}`);
    if (file.unlock) {
      paper.hidden = true;
      return fill(message, passwordForm());
    }
    if (images.get(`/pages/${file.sha256}/${page}`) !== image.src) {
      paper.hidden = true;
      fill(message, loading("Loading the page…"));
    }
    try {
      const address = await imageOf(file.sha256, page);
      if (own !== turn) return;
      image.src = address;
      await image.decode();
    } catch (error) {
      if (own === turn) fill(message, error.status === 423 ? passwordForm() : problem(error.message));
      return;
    }
    if (own !== turn) return;
    image.alt = `Page ${page} of ${file.name}`;
    fill(message);
    paper.hidden = false;
    fill(boxes, marks.filter((mark) => mark.page === page).map((mark) => place(h(`div.box.${mark.kind}`), mark.box)));
    zoomToMarks();
  }

  function drag(down) {
    if (down.button || paper.hidden) return;
    const at = (event) => {
      const { left, top, width, height } = paper.getBoundingClientRect();
      const [x, y] = [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)];
      return [x, y, x, y];
    };
    const start = at(down), outline = h("div.box.drawn"), over = new AbortController();
    const listen = (name, action) => paper.addEventListener(name, action, { signal: over.signal });
    const end = () => { over.abort(); outline.remove(); };
    down.preventDefault(); // The focus stays on the value that is to be filled.
    paper.setPointerCapture(down.pointerId);
    listen("pointermove", (event) => boxes.append(place(outline, around([start, at(event)]))));
    listen("pointercancel", end);
    listen("pointerup", (event) => {
      end();
      const moved = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 5;
      pick(page, moved ? around([start, at(event)]) : start);
    });
  }
  if (pick) paper.addEventListener("pointerdown", drag);

  const keys = {
    "[": () => open(page - 1), "]": () => open(page + 1),
    o: () => setZoom(zoom / 1.3), z: () => setZoom(zoom * 1.3), w: whole,
  };
  const tool = (text, label, key) => button(text, () => file && keys[key](), { kind: "small", "aria-label": label, title: label });
  const element = h("section.viewer", { "aria-label": "Document" },
    h("div.tools", {},
      h("div.row", {}, tool("‹", "Previous page", "["), position, tool("›", "Next page", "]")),
      h("div.row", {}, tool("−", "Zoom out", "o"), tool("+", "Zoom in", "z"), tool("Whole page", "Whole page", "w"))),
    frame);

  /** A document that awaits its password has `unlock`, which takes it. A mark has a `page`, a `box` and a `kind`: value, rival or other. */
  function show(document, shown, number) {
    [file, marks] = [document, shown.filter((mark) => mark.box)];
    return open(number);
  }
  return { element, show, keys };
}
