// The filters, the list of texts, and printing it.
const find = (id) => document.getElementById(id);
const form = find("controls");
const list = find("cases");
const page = Number(list.dataset.page);
const cases = Array.from(list.children, (item) => ({ item, ...item.dataset }));
let matches = cases;
let shown = cases.slice(0, page);
let wanted = page; // how many of the matches to show on screen

// Each filter is a control, and a data attribute of the cases under the same name.
const LISTS = ["label", "truth", "phrase"]; // The attribute lists codes, and one must be the control's value.
const FLAGS = ["errors", "review", "unfamiliar", "marked"]; // A ticked box asks that the attribute is there.
const FILTERS = ["search", "confidence", ...LISTS, ...FLAGS];
const SETTINGS = [...FILTERS, "order", "human"];

function value(id) {
  const control = find(id);
  return !control || (control.type === "checkbox" && !control.checked) ? "" : control.value;
}

function set(id, given = "") {
  const control = find(id);
  if (control?.type === "checkbox") control.checked = Boolean(given);
  else if (control) control.value = given;
  if (control?.selectedIndex < 0) control.selectedIndex = 0;
}

// The elements whose text is on show, which alone is searched.
function visibleParts() {
  const quotes = value("human") ? "mark, .text > span > u" : "mark";
  return `${{ whole: ".text", quotes, complement: ".text > span" }[form.elements.view.value]}, .cell`;
}

// Of several labels, the chosen decision or else the chosen true label. An aspect's classes share one `question`.
function chosenLabel() {
  const option = ["label", "truth"].map((id) => find(id)?.selectedOptions[0]).find((own) => own?.dataset.question);
  return { name: option?.text, code: option?.value ?? "", question: option?.dataset.question ?? "" };
}

// The score of the label with this code, or else the row's, and that score in whole percent.
function scoreOf(entry, code) {
  const own = entry.scores?.split(" ")[entry.label.split(" ").indexOf(code)];
  const [score, sure] = (own ?? entry.score ?? "none").split(":").map(Number);
  return { score, sure };
}

// Shows what belongs to one question, or with "" to all.
function draw(entry, question) {
  if (entry.drawn === question) return;
  [entry.drawn, entry.forms] = [question, {}];
  for (const text of entry.item.querySelectorAll(".text")) drawStored(text, question);
  for (const part of entry.item.querySelectorAll("[data-of]")) part.hidden = question !== "" && part.dataset.of !== question;
  entry.item.querySelector(".unmarked")?.toggleAttribute("hidden", isMarked(entry, question));
}

const isMarked = (entry, question) => "marked" in entry && (question === "" || entry.marked.split(" ").includes(question));
const chosenPhrase = () => document.querySelector(`.phrase[data-phrase="${CSS.escape(value("phrase"))}"] bdi`)?.textContent;

function filter() {
  const [pattern, parts, query] = [patternOf(value("search")), visibleParts(), value("search").trim().toLowerCase()];
  const [lists, flags] = [LISTS.filter(value).map((id) => [id, value(id)]), FLAGS.filter(value)];
  const [least, under] = value("confidence").split(" ").map(Number);
  const [label, question] = [value("label"), chosenLabel().question];
  // Of several labels, an error must be the chosen one's: wrongly found if it is the decision, missed if it is true.
  for (const [id, kind] of [["label", "extra"], ["truth", "missed"]]) {
    if (value("errors") && find(id)?.selectedOptions[0].dataset.question) lists.push([kind, value(id)]);
  }
  const holds = (entry) => {
    if (form.elements.view.value !== "whole") draw(entry, question);
    return formsOf(entry, parts).search(pattern) >= 0 || placeOf(entry) === query;
  };
  const within = ({ sure }) => least <= sure && sure < under;
  matches = cases.filter(
    (entry) =>
      lists.every(([id, code]) => entry[id]?.split(" ").includes(code)) &&
      flags.every((id) => (id === "marked" ? isMarked(entry, question) : id in entry)) &&
      (!under || within(scoreOf(entry, label))) &&
      (!pattern || holds(entry)),
  );
  const order = Number(value("order"));
  if (!order) return;
  for (const entry of matches) entry.rank = order * scoreOf(entry, label).score || 2; // A text without a score comes last.
  matches.sort((one, other) => one.rank - other.rank);
}

const placeOf = (entry) => (entry.place ??= entry.item.querySelector(".row").textContent);

function show(count) {
  for (const { item } of shown) {
    item.hidden = true;
    unmarkHits(item);
  }
  shown = matches.slice(0, count);
  const searches = [[patternOf(chosenPhrase() ?? ""), "mark"], [patternOf(value("search")), visibleParts()]];
  const items = new DocumentFragment();
  const { question } = chosenLabel();
  for (const entry of shown) {
    const { item } = entry;
    draw(entry, question);
    item.hidden = false;
    items.append(item);
    for (const [pattern, parts] of searches) if (pattern) item.querySelectorAll(parts).forEach((part) => markHits(part, pattern));
  }
  list.prepend(items);
  const [drawn, some, all] = [shown, matches, cases].map(({ length }) => length.toLocaleString("en"));
  find("shown").textContent = `${matches.length < cases.length ? `${some} of ${all}` : all} text${cases.length === 1 ? "" : "s"}`;
  find("more").textContent = `Show more (${drawn} of ${some} are shown)`;
  find("more").hidden = shown.length === matches.length;
}

// The filters in words. Paper has no controls, so it needs them all. The screen needs those that are easy to miss.
function describe(all) {
  const said = (id) => {
    const control = find(id);
    if (id === "phrase") return `quoting “${chosenPhrase()}”`;
    if (id === "search") return `containing “${control.value.trim()}”`;
    const words = control.labels[0]?.textContent ?? `${control.ariaLabel}: `;
    return words[0].toLowerCase() + words.slice(1) + (control.selectedOptions?.[0].text ?? "");
  };
  const view = form.querySelector("[name=view]:checked:not([value=whole])")?.labels[0].textContent.toLowerCase();
  const words = [...(all ? FILTERS : ["phrase"]).filter(value).map(said), ...(view && (all || value("search")) ? [view] : [])];
  if (chosenLabel().name) words.push(`quotes, errors and figures for “${chosenLabel().name}” only`);
  find("chosen").textContent = words.map((word) => `· ${word}`).join(" ");
}

function update(count = page) {
  list.dataset.view = form.elements.view.value;
  list.classList.toggle("human", Boolean(value("human")));
  find("clear").hidden = !FILTERS.some(value);
  for (const part of document.querySelectorAll(".by-label")) {
    const own = (code) => part.parentNode.querySelector(`:scope > template[data-code="${code}"]`);
    part.replaceChildren((own(chosenLabel().code) ?? own("")).content.cloneNode(true));
  }
  filter();
  show((wanted = count));
  describe(false);
}

// Kept with the tab's history and not in the address, so that a reload finds it and no link carries a search.
function remember() {
  const settings = Object.fromEntries(SETTINGS.map((id) => [id, value(id)]));
  history.replaceState({ settings, view: form.elements.view.value, wanted }, "");
}

function narrow(chosen) {
  for (const id of FILTERS) set(id, chosen[id]);
  if (chosen.human) set("human", chosen.human);
  update();
  find("texts").focus({ preventScroll: true });
  const { top } = find("texts").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) find("texts").scrollIntoView();
  remember();
}

form.addEventListener("input", ({ target }) => {
  if (target.id === "marked" && target.checked) set("human", true);
  if (target.id === "label") set("phrase"); // A phrase belongs to one decision.
  const restyled = target.name === "view" || target.id === "human";
  const edge = () => Math.max(form.getBoundingClientRect().bottom, 0);
  const reading = restyled && shown.find(({ item }) => item.getBoundingClientRect().bottom > edge() + 1)?.item;
  const below = reading && Math.max(reading.getBoundingClientRect().top - edge(), 0);
  const scrolled = list.getBoundingClientRect().top < edge() - 1;
  update(restyled ? wanted : page);
  if (scrolled && reading && !reading.hidden) scrollBy(0, reading.getBoundingClientRect().top - below - form.offsetHeight * isSticky());
  else if (scrolled) find("texts").scrollIntoView();
  remember();
});
const isSticky = () => getComputedStyle(form).position === "sticky";
new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${form.offsetHeight * isSticky()}px`)).observe(form);
form.addEventListener("submit", (event) => event.preventDefault());
find("clear").addEventListener("click", () => narrow({}));
document.addEventListener("click", ({ target }) => {
  const button = target.closest(".card:not(#texts) button");
  if (button) narrow(button.dataset);
});
find("more").addEventListener("click", () => {
  const next = matches[shown.length].item;
  show((wanted = shown.length + 4 * page));
  next.tabIndex = -1;
  next.focus({ preventScroll: true });
  remember();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== find("search") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    find("search").focus();
  }
});
addEventListener("hashchange", remember);

// Paper gets the summary with nothing folded away. It gets the texts only when they are filtered or asked for.
let [asked, unfolded] = [false, []];
function onPaper(printing) {
  const summary = printing && !asked && !FILTERS.some(value);
  document.body.classList.toggle("summary", summary);
  if (printing) unfolded.push(...document.querySelectorAll("#overview details:not([open])"));
  for (const part of unfolded) part.open = printing;
  if (!printing) [asked, unfolded] = [false, []];
  show(printing && !summary ? Infinity : wanted);
  describe(printing);
}
addEventListener("beforeprint", () => onPaper(true));
addEventListener("afterprint", () => onPaper(false));
matchMedia("print").addEventListener("change", (event) => onPaper(event.matches));
find("print").addEventListener("click", () => {
  asked = true;
  print();
});

if (history.state?.settings) {
  for (const id of SETTINGS) set(id, history.state.settings[id]);
  if (!chosenPhrase()) set("phrase"); // The file may have been written anew since.
  form.elements.view.value = history.state.view;
}
update(history.state?.wanted);

// Read the texts a few at a time while the reader looks at the page, so that the first search finds them ready.
(function prepare(start) {
  const [parts, { question }] = [visibleParts(), chosenLabel()];
  for (const entry of cases.slice(start, start + 250)) {
    draw(entry, question);
    formsOf(entry, parts);
  }
  if (start < cases.length) setTimeout(prepare, 10, start + 250);
})(0);
