// Calls to the app's server, and the token that they carry.

import { plainly } from "./wording.js";

const tabs = new BroadcastChannel("token");
tabs.onmessage = ({ data }) => {
  if (data) sessionStorage.token ??= data;
  else if (sessionStorage.token) tabs.postMessage(sessionStorage.token);
};

/** Takes the token out of the address, so that it is not bookmarked. A new tab asks the open ones. */
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (given.has("token") || given.has("code")) {
    const token = location.hash.match(/[#&]token=([^&]*)/)?.[1];
    history.replaceState(null, "", given.has("job") ? `#/jobs/${given.get("job")}/review` : "#/jobs");
    sessionStorage.token = token ?? (await api("POST", "/session", { code: given.get("code") })).token;
  } else if (!sessionStorage.token) {
    tabs.postMessage(null);
    await new Promise((done) => setTimeout(done, 300));
  }
}

export async function request(method, path, body, signal) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}` };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`/api${path}`, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("docjury does not answer. Start `docjury app` again, and open its address.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(plainly(detail) ?? `docjury failed (${response.status}). Its terminal has the cause.`),
    { status: response.status });
}

export async function api(...call) {
  const response = await request(...call);
  return response.status === 204 ? null : response.json();
}

export function form(values) {
  const data = new FormData();
  for (const [name, value] of Object.entries(values)) {
    for (const one of [value].flat()) if (one) data.append(name, one);
  }
  return data;
}

export async function download(path, stem) {
  const response = await request("GET", path);
  const ending = response.headers.get("Content-Disposition").match(/results(\.[\w.]+)/)[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: stem + ending }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** What a job's downloads are named after. */
export const stemOf = (job) => job.name.replace(/\.(xlsx|csv|jsonl|pdf)$/, "");

export const person = () => document.getElementById("person").value;
