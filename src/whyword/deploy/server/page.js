// Sends a text, and shows the answer first and then the text with its quotes.
const byId = (id) => document.getElementById(id);
const form = document.querySelector("form");
const WRONG_TOKEN = "That token is not the server's. Ask whoever runs the server for it.";
let latest = 0;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.dir = "auto";
  made.append(...children); // A string goes in as text, never as markup.
  return made;
}

const quoted = (spans) => spans.map((span) => element("q", span.text));
const quiet = (made) => Object.assign(made, { className: "quiet" });
const drawn = (text, spans) => drawText(element("p"), text, spans);

// Rounded down, as in the report.
const sureness = (score) => (score > 0.99 ? "over 99%" : `${Math.floor(100 * score + 1e-9)}%`);
const isBlank = (text = "") => /^[\s\x1c-\x1f\x85]*$/.test(text);

const NO_REASON = "They are not reasons, and were not used in the decision.";
const WHY = {
  unsure: "The model is not sure enough.",
  empty: "It has no word to read.",
  "spot check": "It was drawn at random, to check on the model.",
};

function warnings({ review, review_reason, unfamiliar, notice }) {
  const said = [
    review && "For review: a person should check this.",
    review && (notice ?? WHY[review_reason]),
    unfamiliar && "The model was not trained on texts of this kind, so a high score means little here.",
  ].filter(Boolean);
  if (said.length) return [element("strong", said.join(" "))];
  return review === false ? [element("small", "Sure enough to be decided without a person.")] : [];
}

function shown(record) {
  if (isBlank(record.text) && isBlank(record.text_pair)) {
    return [element("h2", "Empty text"), ...warnings(record), element("div", "There is no word to quote, so there is no decision.")];
  }
  const [answer, ...rest] = record.decisions ? findings(record) : decision(record);
  return [element("h2", answer), ...warnings(record), ...rest];
}

function decision(record) {
  const { label, score, rationale, rationale_pair, runner_up } = record;
  const answer = score === null ? String(Number(label.toPrecision(4))) : `${label} (${sureness(score)} sure)`;
  if (record.closest?.length || !rationale.length) {
    const closest = rationale.length ? [quiet(element("div", "These passages came closest. They are not reasons. ", ...quoted(rationale)))] : [];
    return [answer, element("div", "The model found none of what it looks for, so nothing is quoted."), drawn(record.text, []), ...closest];
  }
  const pair = rationale_pair ? [drawn(record.text_pair, rationale_pair)] : [];
  return [answer, drawn(record.text, rationale), ...pair, ...(runner_up ? contrast(record, runner_up) : [])];
}

// Of several labels or aspects. Each that was found has a button that shows its quotes alone.
function findings(record) {
  const labels = JSON.parse(byId("sought").dataset.labels);
  const decisions = record.decisions.toSorted((one, other) => other.score - one.score).map((own) => {
    const code = labels.findIndex(({ aspect, label }) => aspect === own.aspect && label === own.label);
    return { ...own, code, title: labels[code].title };
  });
  const [found, closest] = [true, false].map((kind) => decisions.filter((own) => (own.found ?? true) === kind));
  const spans = (shown) => shown.flatMap(({ rationale, code }) => rationale.map((span) => ({ ...span, code })));
  const text = drawn(record.text, spans(found));
  const list = Object.assign(element("ul"), { id: "labels" });
  for (const own of found) {
    const button = Object.assign(element("button", own.title), { className: "label", ariaPressed: "false" });
    button.style.background = labelColour(own.code);
    button.dataset.tags = own.code + 1;
    button.addEventListener("click", () => {
      const alone = button.ariaPressed === "false";
      for (const other of list.querySelectorAll("button")) other.ariaPressed = String(alone && other === button);
      drawText(text, record.text, spans(alone ? [own] : found));
    });
    list.append(element("li", button, `${sureness(own.score)} sure, from `, ...quoted(own.rationale)));
  }
  const parts = found.length
    ? [`Found: ${found.map(({ title }) => title).join(", ")}`, list, text]
    : ["Nothing found", element("div", "The model found none of what it looks for."), text];
  if (!closest.length) return parts;
  const items = closest.map(({ title, score, rationale }) =>
    element("li", element("bdi", title), score < 0.01 ? " is very unlikely. " : ` has a chance of only ${sureness(score)}. `, ...quoted(rationale)));
  const unused = element("div", `These passages came closest. ${NO_REASON}`, element("ul", ...items));
  return [...parts, element("h3", "Looked for, and not found"), Object.assign(quiet(unused), { id: "unfound" })];
}

function contrast(record, second) {
  const spoken = ({ rationale, rationale_pair = [] }) => [...rationale, ...rationale_pair].map((span) =>
    element("li", element("q", span.text), " speaks for ", element("bdi", String(span.speaks_for))));
  const closest = spoken(second);
  return [
    element("ul", ...spoken(record)),
    element("h3", "Runner-up: ", element("bdi", String(second.label)), ` (${sureness(second.score)})`),
    element("div", closest.length ? "Closest evidence, not used in the decision:" : "The quotes leave no other evidence."),
    element("ul", ...closest),
  ];
}

// The server words its refusals for programs that send many texts. This page has one text, and a person.
function refusal(status, detail) {
  if (status === 401) return WRONG_TOKEN;
  if (status === 413) return "The text is too long for this server. Try a shorter part of it.";
  const about = status === 422 && /^texts\[0\] (.*?)(?:: ['"].*|\.)?$/s.exec(detail);
  if (about) return `The text ${about[1]}.`;
  return "The server could not answer. Try again, and tell whoever runs it if this goes on.";
}

async function explain() {
  const row = byId("text_pair") ? [byId("text").value, byId("text_pair").value] : byId("text").value;
  const headers = { "Content-Type": "application/json" };
  if (byId("token")) headers.Authorization = `Bearer ${byId("token").value.trim()}`;
  if (/[^\x20-\xff]/.test(headers.Authorization ?? "")) throw new Error(WRONG_TOKEN); // No header can hold it.
  const percent = byId("accuracy")?.value;
  const accuracy = percent ? Number((percent / 100).toFixed(9)) : null;
  const body = JSON.stringify({ texts: [row], accuracy, all: byId("all")?.checked });
  // A server that refuses a long body may hang up before the browser has sent it all, and its answer is then lost.
  const fits = form.dataset.bytes / new Blob([body]).size;
  if (fits < 1) throw new Error(`${refusal(413)} About ${Math.max(Math.floor(100 * fits), 1)}% of it would fit.`);
  const response = await fetch("explain", { method: "POST", headers, body })
    .catch(() => Promise.reject(new Error("The server did not answer. Is it still running?")));
  const answer = await response.json().catch(() => null); // A proxy may send a page of its own.
  if (!response.ok || !answer) throw new Error(refusal(response.status, answer?.detail));
  if (byId("sought").hidden && byId("token")) { // The classes are named only to someone who has the token.
    const full = await (await fetch("", { method: "POST", headers })).text();
    byId("sought").replaceWith(new DOMParser().parseFromString(full, "text/html").getElementById("sought"));
  }
  return { ...answer[0], notice: response.headers.get("Whyword-Notice") };
}

function display({ parts = [], problem = "", waiting = false }) {
  byId("answer").replaceChildren(...parts);
  if (parts.length && byId("answer").getBoundingClientRect().top > innerHeight - 200) byId("answer").scrollIntoView();
  byId("answer").ariaBusy = String(waiting);
  byId("problem").textContent = problem;
  byId("waiting").textContent = waiting ? "Reading the text…" : "";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const asked = ++latest;
  display({ waiting: true });
  const outcome = await explain()
    .then((record) => ({ parts: shown(record) }), (error) => ({ problem: error.message }));
  if (asked === latest) display(outcome);
});

form.addEventListener("input", () => { // An answer, shown or on its way, is about the text as it was.
  latest += 1;
  display({});
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
