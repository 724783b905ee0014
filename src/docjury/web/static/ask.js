// Asking a question: the answer boxed on its page, and the agents' steps.

import { api, form } from "./api.js";
import { attempt, badge, button, count, empty, fill, h, labelled, loading, select, toast, words } from "./dom.js";
import { fileChooser } from "./files.js";
import { follow } from "./following.js";
import { pageViewer } from "./viewer.js";
import { BASES, plainly } from "./wording.js";

const GRAPHS = {
  auto: "Automatic", orca: "ORCA: specialists and a debate", mact: "MACT: plan, work, judge",
  direct: "One reading", vote: "A vote of readings",
};

function steps(result) {
  const list = h("div.stack");
  const ontoggle = attempt(list, async () => {
    if (!element.open) return;
    fill(list, loading());
    const { conversation } = await api("GET", `/runs/${result.run_id}`);
    fill(list, conversation.map((turn) => h(`div.turn.${turn.side}`, {},
      h("b", {}, words(turn.speaker)), turn.stage && h("span.soft", {}, ` ${turn.stage}`),
      turn.lines.map(([label, text]) => h("p", {}, label && h("span.soft", {}, `${label}: `), text)))));
  });
  const element = h("details", { ontoggle }, h("summary", {}, "The agents' steps",
    h("span.soft", {}, ` ${count(result.usage.calls, "model call")}, ${result.usage.seconds.toFixed(1)} s`)), list);
  return element;
}

const namesIn = (result) => (result.documents ?? [result.document]).map((one) => one.name).join(", ");
const isOnTheDebate = (note) => note.startsWith("In a debate,");

/** `pages` is the range that the question was kept to, if any. */
function answerCard(result, pages, view) {
  const tested = result.checks.filter((check) => check.outcome !== "skipped");
  const absent = pages ? `It is not on the pages that you chose (${pages}).` : "It is not there.";
  return h("article.card.stack", {},
    h("div.row.apart", {}, h("h2", {}, result.question), badge(result.status)),
    h("p.soft.about", {}, `Read from ${namesIn(result)}`, pages && `, only pages ${pages}`),
    result.understood_as && h("p.soft", {}, `Understood as: ${result.understood_as}`),
    h("p.chosen-value", {}, result.answer ?? (result.status === "not_found" ? absent : "No answer.")),
    result.basis && h("p.basis", {}, BASES[result.basis]),
    result.reason && h("p.reason", {}, plainly(result.reason)),
    result.formula && h("p", {}, h("code", {}, result.formula)),
    result.notes.map((note) => h(isOnTheDebate(note) ? "p.turn.judge.debate" : "p.soft", {}, plainly(note))),
    result.evidence.map((one) => button([h("span.soft", {}, `${one.document ? `${one.document}, page` : "Page"} ${one.page}: `), one.quote], () => view(result, one),
      { kind: isRival(result, one) ? "quote.rival" : "quote" })),
    tested.length > 0 && h("details", {}, h("summary", {}, "What was tested"),
      tested.map((check) => h("p", {}, badge(check.outcome), ` ${check.detail}`))),
    steps(result));
}

const isRival = (result, evidence) => JSON.stringify(evidence) === JSON.stringify(result.rival);

/** The tab's conversation: each turn's `run` and `pages`, and whether the next question can follow the last. */
const kept = () => JSON.parse(sessionStorage.conversation ?? '{"turns": []}');
const keep = (conversation) => { sessionStorage.conversation = JSON.stringify(conversation); };
const MOST_TURNS = 30;

export async function askScreen(signal) {
  const viewer = pageViewer(), answers = h("div.stack", { "aria-live": "polite" }), state = h("div");
  const noPage = empty("The page appears here", "The answer is boxed where it is printed."), side = h("div.side", {}, noPage);
  const follows = h("input", { type: "checkbox", checked: true }), followed = h("span");
  const following = h("label.follows", { hidden: true }, follows, followed);
  const question = h("input", { required: true, placeholder: "What is the total due?" });
  const graph = select(GRAPHS, "auto"), pages = h("input", { placeholder: "All" });
  const password = h("input.short", { type: "password", autocomplete: "off" });
  const options = h("details", {}, h("summary", {}, "Options"), h("div.row", {},
    labelled("Method", graph), labelled("A locked PDF's password", password)));
  const range = labelled("Pages, as in 1-3,7", pages);
  const clear = button("Clear the conversation", () => {
    keep({ turns: [] });
    fill(answers);
    clear.hidden = true;
    startAfresh();
  }, { kind: "small", hidden: true });
  let last, asking;

  /** Nothing of the documents before carries over, not even an answer that is on its way. */
  function startAfresh() {
    asking?.abort();
    fill(state);
    [last, following.hidden, pages.value, password.value, range.hidden] = [null, true, "", "", chooser.files.length > 1];
    keep({ turns: kept().turns });
    fill(side, noPage);
  }
  const chooser = fileChooser("Drop a document here, or several", startAfresh, { swaps: true });

  function add(result, turn, isFollowed) {
    answers.prepend(answerCard(result, turn.pages, view));
    clear.hidden = false;
    if (!isFollowed) return;
    // A reload takes the files from the browser, but their run still has them.
    [last, following.hidden, follows.checked, follows.disabled] = [turn, false, true, !chooser.files.length];
    [pages.value, range.hidden] = [turn.pages, Boolean(result.documents)];
    fill(followed, `Follows the last question, on ${result.documents ? "the same documents" : result.document.name}`);
    view(result, result.evidence[0]);
  }

  function view(result, evidence) {
    fill(side, viewer.element);
    const file = result.documents?.find((one) => one.name === evidence?.document) ?? result.document;
    const marks = [evidence, ...result.evidence]
      .filter((one, at, all) => one && one.document === evidence.document && all.indexOf(one) === at)
      .map((one) => ({ ...one, kind: isRival(result, one) ? "rival" : "value" }));
    viewer.show(file, marks, evidence?.page ?? file.pages_read[0] ?? 1);
  }

  /** Follows a new run or a resumed one to its answer. `chosen` is its range of pages. */
  async function answer(path, body, chosen) {
    const own = (asking = new AbortController());
    const { result, run } = await follow(state, path, body, AbortSignal.any([signal, own.signal])).catch((error) => {
      if (own.signal.aborted) return toast("The documents changed, so that question was dropped. Ask it again.") ?? {};
      if (error.status !== 423) throw error;
      options.open = true;
      password.focus();
      throw new Error(password.value ? "That password does not open this PDF." : "This PDF is locked. Type its password, and ask again.");
    });
    const goOn = () => once(() => answer(`/runs/${run}/resume`, form({ password: password.value }), chosen));
    fill(state, run && h("div.row.apart", {}, h("p.soft", { role: "status" }, "Cancelled. The finished steps are kept."), button("Go on", goOn)));
    if (!result) return;
    const turn = { run: result.run_id, pages: chosen };
    keep({ turns: [...kept().turns, turn].slice(-MOST_TURNS), isOpen: true });
    add(result, turn, true);
    question.select();
  }

  function ask() {
    const after = follows.checked && last?.run, chosen = pages.value.trim();
    if (!after && !chooser.files.length) throw new Error("Choose a document, or several.");
    // A follow-up without pages would keep those of the question before it.
    const about = after ? { after, pages: chosen || (last.pages && "all") } : { file: chooser.files.map((one) => one.file), pages: chosen };
    return answer("/ask", form({ ...about, question: question.value, graph: graph.value, password: password.value }), chosen);
  }
  const once = attempt(state, (work) => work());
  const onsubmit = (event) => {
    event.preventDefault();
    once(ask);
  };

  const { turns, isOpen } = kept();
  const runs = await Promise.all(turns.map(({ run }) => api("GET", `/runs/${run}`).catch(() => null))); // It may have been deleted.
  runs.forEach((run, at) => run?.result && add(run.result, turns[at], isOpen && at === runs.length - 1));
  return h("div.ask", {}, h("div.stack.questions", {},
    h("form.card.stack", { onsubmit }, h("div.row.apart", {}, h("h1", {}, "Ask"), clear), chooser.element,
      h("div.row.bottom.asking", {}, labelled("Question", question), range, h("button.primary", {}, "Ask")), following, options, state),
    answers), side);
}
