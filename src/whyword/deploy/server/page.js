"use strict";

const byId = (id) => document.getElementById(id);
const form = document.querySelector("form");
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

function shown(record) {
  const verdict = record.score === null
    ? String(Number(record.label.toPrecision(4)))
    : `${record.label} (${Math.round(100 * record.score)}%)`;
  const parts = [element("h2", verdict), highlighted(record.text, record.rationale)];
  if (record.rationale_pair) parts.push(highlighted(record.text_pair, record.rationale_pair));
  return parts;
}

async function explain() {
  const row = byId("text_pair") ? [byId("text").value, byId("text_pair").value] : byId("text").value;
  const headers = { "Content-Type": "application/json" };
  if (byId("token")) headers.Authorization = `Bearer ${byId("token").value.trim()}`;
  const response = await fetch("explain", { method: "POST", headers, body: JSON.stringify({ texts: [row] }) })
    .catch(() => Promise.reject(new Error("The server did not answer. Is it still running?")));
  if (response.status === 401) throw new Error("That token is not the server's.");
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail);
  return body[0];
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const asked = ++latest;
  const [parts, problem] = await explain().then((record) => [shown(record), ""], (error) => [[], error.message]);
  if (asked !== latest) return; // A newer question is on its way.
  byId("answer").replaceChildren(...parts);
  byId("problem").textContent = problem;
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
