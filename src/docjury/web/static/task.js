// The editor for what a job reads: a schema's fields, or questions.

import { api, form } from "./api.js";
import { attempt, button, fill, h, labelled, select, table, words } from "./dom.js";

const named = (names) => Object.fromEntries(names.split(" ").map((name) => [name, words(name)]));
const TYPES = { ...named("text name code number money date currency"), yesno: "Yes or no", iban: "IBAN", tax_id: "Tax number" };
const IDENTIFYING = ["issuer", "issuer_id", "number", "date", "total", "account"];
const ANSWER_TYPES = { ...named("text number money date"), yesno: "Yes or no" };

/** Rows that can be added, changed and removed. `columns` has each key's heading, and its options if it has any. */
function listEditor(rows, columns, noun) {
  const element = h("div.stack.editor");
  const control = (row, at, key, [heading, options]) => {
    const common = { "aria-label": `${heading} of ${noun} ${at + 1}` };
    if (options === Boolean) {
      return h("input", { ...common, type: "checkbox", checked: row[key], onchange: (e) => { row[key] = e.target.checked; } });
    }
    common.oninput = (event) => { row[key] = event.target.value; };
    return options ? select(options, row[key] ?? "text", common) : h("input", { ...common, value: row[key] });
  };
  const draw = () => fill(element,
    table([...Object.values(columns).map(([heading]) => heading), h("span.unseen", {}, "Remove")], rows.map((row, at) => [
      ...Object.entries(columns).map(([key, column]) => control(row, at, key, column)),
      button("Remove", () => {
        rows.splice(at, 1);
        draw().lastChild.firstChild.focus();
      }, { kind: "small", "aria-label": `Remove ${noun} ${at + 1}` })])),
    h("div.row", {}, button(`Add a ${noun}`, () => {
      rows.push({});
      draw().querySelector("tbody tr:last-child input").focus();
    })));
  return draw();
}

const listed = (values = []) => values.map((one) => (typeof one === "string" ? one : JSON.stringify(one))).join("; ");

/** A field's name and keys, from its row. What was not touched stays exactly as it came. */
function edited({ name, was, field = {}, type, description, required, ...lists }) {
  const own = { ...field, type, description, required };
  for (const key of ["labels", "choices"]) {
    const text = lists[key] ?? "";
    if (text !== listed(field[key])) own[key] = text.split(";").map((one) => one.trim()).filter(Boolean);
  }
  if (type !== field.type) Object.assign(own, { json_type: undefined, any_of: undefined });
  if (name === was) return [name, own];
  // A renamed field stays in its object, under its new last name.
  const renamed = name.trim(), within = field.path?.slice(0, -1) ?? [], start = within.map((key) => `${key}.`).join("");
  if (field.path?.length) own.path = renamed.startsWith(start) ? [...within, renamed.slice(start.length)] : undefined;
  return [renamed, own];
}

function fieldsEditor(fields = {}, noun) {
  const all = Object.entries(fields);
  const rows = all.filter(([, field]) => !field.hidden)
    .map(([name, field]) => ({ name, was: name, field, type: field.type, description: field.description,
      required: field.required, labels: listed(field.labels), choices: listed(field.choices) }));
  const columns = {
    name: ["Name"], type: ["Type", TYPES], description: ["Description"], labels: ["Other labels (a; b)"],
    choices: ["Choices (a; b)"], required: ["Required", Boolean],
  };
  const value = () => {
    const entries = rows.filter((row) => row.name?.trim()).map(edited);
    const twice = entries.find(([name], at) => entries.findIndex(([other]) => other === name) < at);
    if (twice) throw new Error(`Two ${noun}s are named ${twice[0]}. Give each its own name.`);
    const hidden = all.filter(([name, field]) => field.hidden && !entries.some(([other]) => other === name));
    return Object.fromEntries([...entries, ...hidden]);
  };
  return { element: listEditor(rows, columns, noun), value };
}

function schemaEditor(schema, title = "Edit the fields") {
  const fields = fieldsEditor(schema.fields, "field");
  const tables = Object.entries(schema.tables ?? {}).map(([name, own]) => [name, own, fieldsEditor(own.columns, "column")]);
  const rules = h("textarea", { rows: 5, spellcheck: "false", value: schema.rules?.join("\n") });
  const names = Object.entries(schema.fields ?? {}).filter(([, field]) => !field.hidden).map(([name]) => name);
  const element = h("details", { open: !names.length && !tables.length },
    h("summary", {}, title, h("span.soft", {}, ` ${[...names, ...tables.map(([name]) => name)].join(", ")}`)),
    h("div.stack", {}, fields.element,
      tables.map(([name, , columns]) => [h("h3", {}, `Columns of ${name}`), columns.element]),
      labelled("Rules", rules, "One a line, such as subtotal + tax = total. A name with spaces goes in `backticks`. If you remove a field, remove its rules too.")));
  const value = () => {
    const own = fields.value(), kept = (name) => (Object.hasOwn(own, name) ? name : null);
    return { schema: {
      ...schema, fields: own, ...Object.fromEntries(IDENTIFYING.map((key) => [key, kept(schema[key])])),
      tables: Object.fromEntries(tables.map(([name, table, columns]) =>
        [name, { ...table, labelled: kept(table.labelled), columns: columns.value() }])),
      rules: rules.value.split("\n").filter((rule) => rule.trim()),
    } };
  };
  return { element, value };
}

/** Several schemas, between which each document is sorted. Those of a job that exists are `fixed`: it can only gain more. */
function pileEditor(schemas, { fixed = false } = {}) {
  const list = h("div.stack"), failure = h("div"), parts = new Map();
  function add(schema) {
    const editor = schemaEditor(schema, `Edit the fields of ${words(schema.name).toLowerCase()}`);
    const disabled = fixed && schemas.some(({ name }) => name === schema.name);
    const box = h("input", { type: "checkbox", checked: true, disabled, onchange: () => { editor.element.hidden = !box.checked; } });
    parts.set(schema.name, { box, editor, element: h("div.kind", {}, h("label.row", {}, box, words(schema.name)), editor.element) });
    fill(list, [...parts.values()].map(({ element }) => element));
  }
  schemas.forEach(add);
  const element = h("div.stack", {},
    h("p.soft", {}, "Each document is read as one of these kinds. One that is none of them is listed as skipped."),
    list, failure, h("div.row", {}, schemaPicker("Add a kind from a schema file", failure, add)));
  return { element, value() {
    const schema = [...parts.values()].filter(({ box }) => box.checked).map(({ editor }) => editor.value().schema);
    if (!schema.length) throw new Error("Choose at least one kind of document.");
    return { schema };
  } };
}

function schemaPicker(label, failure, take) {
  const file = h("input", { type: "file", hidden: true, onchange: attempt(failure, async () => {
    const body = form({ file: file.files[0] });
    file.value = "";
    take(await api("POST", "/schemas", body));
  }) });
  return [file, button(label, () => file.click())];
}

function questionsEditor(questions) {
  const rows = structuredClone(questions);
  const columns = { question: ["Question"], name: ["Column name (optional)"], type: ["Type", ANSWER_TYPES] };
  return {
    element: listEditor(rows, columns, "question"),
    value: () => ({ questions: rows.filter((row) => row.question?.trim()) }),
  };
}

function withLocale(elements, task, chosen) {
  const locale = h("input.short", { value: chosen, placeholder: "As each page shows" });
  return {
    element: h("div.stack", {}, elements, labelled("Number and date format (optional)", locale,
      "Such as de_DE or en_US. It settles what a page leaves open, such as 03/04/2026, and how CSV files write amounts.")),
    value: () => ({ ...task(), locale: locale.value.trim() || null }),
  };
}

export function taskEditor(job) {
  const editor = job.questions ? questionsEditor(job.questions) : job.schema ? schemaEditor(job.schema) : pileEditor(job.schemas, { fixed: true });
  return withLocale(editor.element, editor.value, job.locale);
}

export function taskChooser(schemas) {
  const place = h("div"), failure = h("div");
  const own = schemaEditor({ name: "own", fields: {} });
  const editors = [
    ["A mixed pile", pileEditor(Object.values(schemas))],
    ...Object.entries(schemas).map(([name, schema]) => [`${words(name)}s`, schemaEditor(schema)]),
    ["My own fields", own], ["Questions", questionsEditor([{}])],
  ];
  let chosen;
  const choose = (editor) => fill(place, (chosen = editor).element);
  const radios = editors.map(([, editor], at) =>
    h("input", { type: "radio", name: "task", checked: at === 0, onchange: () => choose(editor) }));
  const picker = schemaPicker("Open a schema file", failure, (schema) => {
    Object.assign(own, schemaEditor(schema));
    radios.at(-2).checked = true;
    choose(own);
  });
  choose(editors[0][1]);
  const choices = h("div.row", {},
    h("div.row", { role: "radiogroup", "aria-label": "What to read" },
      editors.map(([label], at) => h("label.choice", {}, radios[at], label))),
    picker);
  return withLocale([choices, failure, place], () => chosen.value());
}
