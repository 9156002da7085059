"use strict";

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

function highlighted(text, spans) {
  const characters = Array.from(text); // The offsets count code points, and a string's own indices do not.
  const paragraph = element("p");
  let done = 0;
  for (const span of spans) {
    const mark = document.createElement("mark");
    mark.textContent = span.text;
    paragraph.append(characters.slice(done, span.start).join(""), mark);
    done = span.end;
  }
  paragraph.append(characters.slice(done).join(""));
  return paragraph;
}

// Rounded down, as in the report.
const sureness = (score) => (score > 0.99 ? "over 99%" : `${Math.floor(100 * score + 1e-9)}%`);
const isBlank = (text = "") => /^[\s\x1c-\x1f\x85]*$/.test(text);

function reviewed({ review, notice }) {
  if (review === undefined) return [];
  if (!review) return [element("small", "Sure enough to be decided without a person.")];
  return [element("strong", `For review: a person should check this. ${notice ?? ""}`.trim())];
}

function shown(record) {
  if (isBlank(record.text) && isBlank(record.text_pair)) {
    return [element("h2", "Empty text"), element("p", "There is no word to quote, so there is no decision.")];
  }
  if (record.decisions) return findings(record);
  const verdict = record.score === null
    ? String(Number(record.label.toPrecision(4)))
    : `${record.label} (${sureness(record.score)} sure)`;
  const parts = [element("h2", verdict), highlighted(record.text, record.rationale)];
  if (record.rationale_pair) parts.push(highlighted(record.text_pair, record.rationale_pair));
  else if (!record.rationale.length) parts.push(element("p", "Nothing was found, so nothing is quoted."));
  return record.runner_up ? [...parts, ...contrast(record, record.runner_up)] : parts;
}

function contrast(record, second) {
  const spoken = ({ rationale, rationale_pair = [] }) => [...rationale, ...rationale_pair].map((span) =>
    element("li", element("q", span.text), " speaks for ", element("bdi", String(span.speaks_for))));
  const closest = spoken(second);
  return [
    element("ul", ...spoken(record)),
    element("h3", "Runner-up: ", element("bdi", String(second.label)), ` (${sureness(second.score)})`),
    element("p", closest.length ? "Closest evidence, not used in the decision:" : "The quotes leave no other evidence."),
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
  return { ...answer[0], notice: response.headers.get("Whyword-Notice") };
}

function display({ parts = [], problem = "", waiting = false }) {
  byId("answer").replaceChildren(...parts);
  byId("answer").ariaBusy = String(waiting);
  byId("problem").textContent = problem;
  byId("waiting").textContent = waiting ? "Reading the text…" : "";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const asked = ++latest;
  display({ waiting: true });
  const outcome = await explain()
    .then((record) => ({ parts: [...shown(record), ...reviewed(record)] }), (error) => ({ problem: error.message }));
  if (asked === latest) display(outcome);
});

form.addEventListener("input", () => { // An answer, shown or on its way, is about the text as it was.
  latest += 1;
  display({});
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
