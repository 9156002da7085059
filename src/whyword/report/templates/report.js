"use strict";
const find = (id) => document.getElementById(id);
const form = find("controls");
const list = find("cases");
const page = Number(list.dataset.page);
const cases = Array.from(list.children, (item) => ({ item, ...item.dataset }));
let matches = cases;
let shown = cases.slice(0, page);

// A phrase is listed without its case and punctuation, so those do not count in a search for words.
const lower = (text) => text.normalize("NFKC").toLowerCase().replace(/\s{2,}|[^\S ]/g, " ");
const bare = (text) => text.replace(/<\/?e[12]>|\p{P}/gu, "");

function searched(entry) {
  if (!entry.forms) {
    const parts = entry.item.querySelectorAll(".text, .columns");
    const words = lower(Array.from(parts, (part) => part.textContent).join(" "));
    entry.forms = `${words}\n${bare(words)}`;
  }
  return entry.forms;
}

function filter() {
  const value = (id) => find(id)?.value ?? "";
  const query = lower(value("search")).trim();
  const [label, truth, confidence] = ["label", "truth", "confidence"].map(value);
  const [least, under] = confidence.split(" ").map(Number);
  const errors = find("errors")?.checked;
  matches = cases.filter(
    (entry) =>
      (!label || entry.label === label) &&
      (!truth || entry.truth === truth) &&
      (!errors || "wrong" in entry) &&
      (!confidence || (least <= entry.score && entry.score < under)) &&
      (!query || searched(entry).includes(query)),
  );
  const order = Number(value("order"));
  if (order) matches.sort((one, other) => order * (one.score - other.score));
  find("clear").hidden = !(query || label || truth || confidence || errors);
  show(page);
}

function show(count) {
  for (const { item } of shown) item.hidden = true;
  shown = matches.slice(0, count);
  for (const { item } of shown) item.hidden = false;
  list.prepend(...shown.map(({ item }) => item));
  const [some, all] = [matches.length, cases.length].map((number) => number.toLocaleString("en"));
  find("shown").textContent = `${matches.length < cases.length ? `${some} of ${all}` : all} text${cases.length === 1 ? "" : "s"}`;
  find("more").hidden = shown.length === matches.length;
}

function restyle() {
  list.dataset.view = form.elements.view.value;
  list.classList.toggle("human", Boolean(find("human")?.checked));
}

function narrow(wanted) {
  for (const id of ["search", "label", "truth", "confidence"]) if (find(id)) find(id).value = wanted[id] ?? "";
  if (find("errors")) find("errors").checked = false;
  filter();
  find("texts").focus({ preventScroll: true });
  if (find("texts").getBoundingClientRect().top < 0) find("texts").scrollIntoView();
}

form.addEventListener("input", ({ target }) => (target.name === "view" || target.id === "human" ? restyle() : filter()));
form.addEventListener("submit", (event) => event.preventDefault());
find("clear").addEventListener("click", () => narrow({}));
find("overview").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button) narrow(button.dataset);
});
find("more").addEventListener("click", () => {
  const next = matches[shown.length].item;
  show(shown.length + 4 * page);
  next.tabIndex = -1;
  next.focus({ preventScroll: true });
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== find("search") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    find("search").focus();
  }
});
restyle();
filter();

// Read the texts a few at a time while the reader looks at the page, so that the first search finds them ready.
(function prepare(start) {
  cases.slice(start, start + 250).forEach(searched);
  if (start < cases.length) setTimeout(prepare, 10, start + 250);
})(0);
