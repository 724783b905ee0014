// A question that is being answered: its progress as it comes, and the button that cancels it.

import { request } from "./api.js";
import { button, fill, h, loading, words } from "./dom.js";
import { plainly } from "./wording.js";

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read; !(read = await reader.read()).done;) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Shows the run in `place`. It gives `{result}`, or after Cancel the `run` to go on with, if one had begun. */
export async function follow(place, path, body, signal) {
  const cancel = new AbortController(), now = loading("Reading…"), done = h("p.soft");
  const steps = [];
  let run;
  fill(place, h("div.row.apart", {}, now, button("Cancel", () => cancel.abort())), done);
  try {
    const response = await request("POST", `${path}?progress=true`, body, AbortSignal.any([signal, cancel.signal]));
    for await (const event of linesOf(response)) {
      if (event.type === "result") return { result: event.result };
      if (event.type === "error") throw new Error(plainly(event.detail));
      if (event.type === "run") run = event.run_id;
      if (event.type === "progress") fill(now, `${event.progress}: ${event.done} of ${event.total}…`);
      if (event.type === "step") {
        fill(done, steps.length > 0 && `So far: ${steps.slice(-12).join(", ")}`);
        fill(now, `${words(event.node)}…`);
        steps.push(words(event.node));
      }
    }
  } catch (error) {
    if (cancel.signal.aborted) return { run };
    if (!(error instanceof TypeError)) throw error; // Which is how a browser tells of a lost connection.
  }
  throw new Error("docjury stopped before it had an answer. Its terminal has the cause.");
}
