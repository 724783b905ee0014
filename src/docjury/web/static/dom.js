// Building the page. Strings become text nodes, so nothing that a document or a model says is ever markup.

export function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "value" || key === "checked") element[key] = value ?? "";
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const button = (label, onclick, { kind, key, ...more } = {}) =>
  h(kind ? `button.${kind}` : "button", { type: "button", onclick, ...more }, label,
    key && h("kbd", { "aria-hidden": "true" }, key));

export const labelled = (label, control, hint) =>
  h("label.field", {}, h("span", {}, label), control, hint && h("small.soft", {}, hint));

export function select(options, chosen, attributes) {
  const element = h("select", attributes, Object.entries(options).map(([value, text]) => h("option", { value }, text)));
  element.value = chosen;
  return element;
}

export const table = (headings, rows) =>
  h("div.scrolls", { tabindex: 0 }, h("table", {},
    h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)))))));

export const words = (name) => name.replaceAll("_", " ").replace(/\b(iban|id|vat|ocr)\b/g, (short) => short.toUpperCase())
  .replace(/^./, (first) => first.toUpperCase());
export const badge = (status, text) => h(`span.badge.is-${status}`, {}, text ?? words(status));
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const loading = (text = "Loading…") => h("p.loading", { role: "status" }, text);
export const problem = (text) => h("p.problem", { role: "alert" }, text);
export const empty = (title, text, ...actions) =>
  h("div.empty", {}, h("h2", {}, title), h("p.soft", {}, text), h("div.row", {}, actions));
export const figure = (value, label) => h("div.figure", {}, h("b", {}, value.toLocaleString("en")), h("span.soft", {}, label));

let hiding;
export function toast(text) {
  const element = document.getElementById("toast");
  fill(element, h("p", {}, text));
  clearTimeout(hiding);
  hiding = setTimeout(() => fill(element), 4000);
}

/** An event handler that runs once at a time, and shows its failure in `place`. */
export function attempt(place, action) {
  let busy = false;
  return async (event) => {
    event?.preventDefault?.();
    if (busy) return;
    busy = true;
    fill(place);
    try {
      await action(event);
    } catch (error) {
      fill(place, problem(error.message));
    } finally {
      busy = false;
    }
  };
}

/** It stays open, with the cause, for as long as `action` fails. If it `isGrave`, Enter confirms only on the button itself. */
export function dialog(title, body, confirm, action, isGrave = false) {
  const failure = h("div");
  const onsubmit = attempt(failure, async () => {
    await action();
    element.close();
  });
  const onkeydown = (event) => isGrave && event.key === "Enter" && !event.target.matches("button") && event.preventDefault();
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() },
    h("form.stack", { onsubmit, onkeydown }, h("h2", {}, title), body, failure,
      h("div.row.end", {},
        button(confirm ? "Cancel" : "Close", () => element.close()),
        confirm && h("button.primary", {}, confirm))));
  document.body.append(element);
  element.showModal();
  return element;
}
