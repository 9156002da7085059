// The server owns every answer. This holds only the `draft` of the row on show, and redraws from each reply.
const $ = (id) => document.getElementById(id);
const tab = (sessionStorage.tab ??= String(Math.random()));
const KEYS = "1234567890ABCDEFGHJKLMNOPRVWYZ"; // without those of the buttons
const REASONS = { unsure: "which is too little to go unchecked", unfamiliar: "but unlike the labelled texts", empty: "but it has no word" };
const SIDES = ["text", "text_pair"];
const title = (choice) => choice.filter(Boolean).join(": ");
const question = (choice) => choice[0] || choice[1];
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const percent = (share) => `${Math.round(100 * share)}%`;
const count = (number) => number.toLocaleString("en");
const show = (id, shown) => ($(id).hidden = !shown);
const write = (id, words) => $(id).textContent !== words && ($(id).textContent = words);
let state, draft, picked, editing, adding, since, left, busy, lost, turn = Promise.resolve();

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Builds a list again only when its `basis` has changed, so that focus and open menus survive.
function fill(id, basis, children) {
  if (same($(id).basis, basis)) return;
  const [value, focused] = [$(id).value, [...$(id).querySelectorAll("button")].indexOf(document.activeElement)];
  Object.assign($(id), { basis: structuredClone(basis) }).replaceChildren(...children());
  if ([...($(id).options ?? [])].some((option) => option.value === value)) $(id).value = value;
  $(id).querySelectorAll("button")[focused]?.focus();
}
const offer = (id, names) => fill(id, names, () => names.map((name) => new Option(name, name)));

// Requests go one at a time, so replies arrive in order. Gives whether this one succeeded.
function ask(action, details = {}, done = "") {
  const send = async () => {
    const queue = $("queue").value, target = ["likely", "search"].includes(queue) ? $(queue).value : "";
    const body = JSON.stringify({ action, tab, queue, target, since, ...details });
    let reply;
    try {
      reply = await (await fetch(`/api${location.search}`, { method: "POST", body })).json();
    } catch {
      lost = true;
      write("error", "whyword is not answering, so nothing more is saved. Start it again, and open the address that it prints.");
      return false;
    }
    if (lost || done || reply.error) write("error", reply.error ?? "");
    if (done) write("status", reply.error ? "" : reply.undone ? `Undid ${reply.undone}.` : done);
    if (action === "open") since = reply.clock;
    if ("left" in reply) left = reply.left;
    [lost, state] = [false, reply];
    follow(["open", "answer", "skip", "undo"].includes(action));
    draw();
    return !reply.error;
  };
  return (turn = turn.then(send, send));
}

// A suggestion does not change under a hand that is about to accept it: only on a row that has been left alone.
function follow(afresh) {
  const row = state.row, now = performance.now();
  if (!row) return (draft = picked = null);
  if (afresh || draft?.number !== row.number) {
    const own = structuredClone(row.answer) ?? { quotes: {}, removed: {} };
    [draft, picked] = [{ ...row, ...own, epoch: state.epoch, shown: now, changed: 0 }, null];
    $("filter").value = "";
  } else if (draft.epoch !== state.epoch || !draft.suggestion || (!draft.touched && !picked && now - draft.shown > 4000)) {
    if (draft.suggestion && row.suggestion && !same(draft.suggestion.choices, row.suggestion.choices)) draft.changed = now;
    if (draft.epoch !== state.epoch) Object.assign(draft, { seen: row.seen, answer: row.answer, choices: row.answer?.choices });
    Object.assign(draft, { suggestion: row.suggestion, epoch: state.epoch });
  }
}
const ticked = () => draft.choices ?? draft.suggestion?.choices ?? [];
const isIn = (choices, choice) => (choices ?? []).some((own) => same(own, choice));

// A second press before the reply must not answer a text that nobody has seen.
async function decide(action, choices) {
  if (busy || (!draft && action !== "undo")) return;
  busy = true;
  const { number: row, seen, quotes, removed } = draft ?? {};
  const done = action === "answer" ? `Saved: ${choices.map(title).join(", ") || "none applies"}.` : "Skipped.";
  await ask(action, { row, seen, choices, quotes, removed }, done).finally(() => (busy = false));
}

function choose(choice) {
  if (state.kind === "label") return decide("answer", [choice]);
  const others = ticked().filter((own) => question(own) !== question(choice));
  Object.assign(draft, { touched: true, choices: isIn(ticked(), choice) ? others : [...others, choice] });
  draw();
  $("question").value = question(choice);
  $("question").value ||= $("question").options[0]?.value;
}

function draw() {
  const { classes, kind } = state, queue = $("queue").value, names = classes.map(({ choice }) => title(choice));
  const ready = classes.length > (kind === "label");
  write("progress", [`${count(state.labelled)} of ${count(state.rows)} texts labelled.`, ...state.notices].join(" "));
  offer("likely", names);
  for (const id of ["likely", "search"]) show(id, queue === id);
  write("left", `${$("queue").selectedOptions[0].title} ${left && draft ? `${count(left)} left.` : ""}`);
  const waiting = queue === "wrong" ? "Checking each label against the others. This can take a minute." : "Waiting for the model.";
  const empty = queue === "search" ? "No more texts hold these words." : "Nothing is left in this queue.";
  write("empty", draft ? "" : left === null ? (state.problem ?? waiting) : empty);
  show("row", draft), show("tools", draft && ready), show("filter", classes.length > 10);
  [$("undo").disabled, $("skip").disabled, $("audit").disabled] = [!state.undoable, !draft, !state.report.rows];
  $("accept").disabled = !draft || !ready || (kind === "label" && !draft.suggestion);
  write("accept", kind === "label" ? "Accept suggestion" : draft && !ticked().length ? "Save: none applies" : "Save");
  if (draft) drawRow(ready);

  $("kind").value = kind;
  const starting = document.body.classList.toggle("starting", !ready || !state.settled), form = starting || adding || editing;
  show("kinds", !state.settled), show("aspects", kind === "aspects"), show("class", form), show("new", !form);
  show("cancel", editing || !starting), show("merging", editing && names.length > 1);
  show("remove", editing && !classes.find(({ choice }) => same(choice, editing))?.count);
  write("save", editing ? "Save class" : "Add class");
  offer("into", names.filter((name) => !editing || name !== title(editing)));
  fill("classes", classes, () => classes.map((own, at) => make("li", {},
    make("span", {}, make("b", {}, make("bdi", {}, names[at])), make("small", {}, own.description)),
    make("span", { className: "quiet" }, count(own.count)), make("button", { className: "link", ariaLabel: `Edit ${names[at]}`, onclick: () => edit(own) }, "Edit"))));
  fill("ignored", state.ignored, () => state.ignored.map((words) => make("li", {}, make("bdi", {}, words),
    make("button", { className: "link", ariaLabel: `Take back ${words}`, onclick: () => ask("restore", { words }, `Reading “${words}” again.`) }, "Take back"))));
  drawQuality(state.report);
}

function drawRow(ready) {
  const { suggestion, answer } = draft, several = state.kind !== "label";
  const why = $("queue").value === "review" && suggestion?.review ? `, ${REASONS[suggestion.review]}` : "";
  const chips = (choices) => (choices.length ? choices.map(title) : ["none applies"]).flatMap((name) => [make("bdi", { className: "label" }, name), " "]);
  const hint = !ready ? "Start by naming your classes. Describe each in a few words, and the model learns sooner."
    : draft.drawn ? "Drawn at random to measure the model, so it has no suggestion."
    : suggestion ? `${percent(Math.min(suggestion.score, 0.99))} sure${why}`
    : state.problem ? "No suggestion yet. See the note under “How good is the model?”" : "No suggestion yet. You need not wait for one.";
  fill("suggestion", [answer?.choices, suggestion?.choices, hint], () => [
    ...(answer ? ["Now labelled ", ...chips(answer.choices), "· "] : []), ...(suggestion ? ["Suggested ", ...chips(suggestion.choices)] : []), hint]);
  const filter = $("filter").value.toLowerCase(), pressed = several ? ticked() : answer?.choices;
  fill("choices", [state.classes.map((own) => [own.choice, own.description]), pressed, suggestion?.choices, filter], () => {
    const groups = new Map();
    state.classes.forEach(({ choice, description }, at) => {
      const button = make("button", { title: description, ariaLabel: title(choice), onclick: () => choose(choice) }, make("bdi", {}, choice[1]));
      button.hidden = !title(choice).toLowerCase().includes(filter);
      button.classList.toggle("suggested", isIn(suggestion?.choices, choice));
      if (pressed) button.ariaPressed = isIn(pressed, choice);
      if (KEYS[at]) button.dataset.key = button.ariaKeyShortcuts = KEYS[at];
      if (!groups.has(choice[0])) groups.set(choice[0], make("div", {}, ...(choice[0] ? [make("b", {}, choice[0])] : [])));
      groups.get(choice[0]).append(button);
    });
    return groups.values();
  });
  offer("question", ticked().map(question));
  show("questions", several && ticked().length);
  SIDES.forEach((side, at) => {
    const names = several ? ticked().map(question) : [side], code = (name) => state.classes.findIndex(({ choice }) => isIn(ticked(), choice) && question(choice) === name);
    const spans = (of, coded) => names.flatMap((name) => of(name).map(([start, end]) => ({ start, end, code: coded ? code(name) : undefined })));
    const basis = [draft.texts[at], spans(offered, several), spans((name) => spansOf(draft.quotes, name))];
    show(side, at < draft.texts.length);
    if (at < draft.texts.length && !same($(side).basis, basis)) {
      if ($(side).basis?.[0] !== basis[0]) $(side).scrollTop = 0;
      drawText(Object.assign($(side), { basis }), ...basis);
    }
  });
  drawPicked();
}

function drawQuality({ rows, right, low, high, curve, decided, by_class }) {
  fill("accuracy", [rows, right], () => rows ? [make("b", {}, percent(right / rows)), state.kind === "label" ? " right" : " of texts wholly right"]
    : ["Not measured yet. Now and then a text is drawn at random for this."]);
  write("range", rows ? `${right} of ${rows} random texts, so likely ${percent(low)} to ${percent(high)}.` : "");
  const bars = (id, all) => fill(id, all, () => all.flatMap(([name, value, words]) =>
    [make("bdi", {}, name), make("progress", { value, ariaLabel: name }), make("span", {}, words)]));
  const points = (rows && curve?.points) || [];
  bars("found", (by_class ?? []).map(([name, hits, all]) => [name, hits / all, `${hits} of ${all}`]));
  bars("curve", points.map(([labels, value]) => [`${count(labels)} labels`, value, percent(value)]));
  write("helps", !points.length ? "" : curve.gain > curve.error && right < rows ? "More labels still help."
    : curve.error > 0.04 ? "It takes more random texts to tell whether more labels help."
    : "More labels help little now.");
  $("aim").value = state.aim;
  write("decided", !rows ? "" : decided ? `That leaves about ${percent(1 - decided)} for review.` : "That cannot be shown yet, so all are for review.");
  write("training", state.problem ?? (state.current ? "The saved model has learned every answer." : state.classes.length > (state.kind === "label") ? "Training in the background…" : ""));
}

// Quotes. `draft.quotes` holds only what the person marked, and `draft.removed` what they struck from the model's.
const spansOf = (quotes, name) => (quotes && Object.hasOwn(quotes, name) ? quotes[name] : []);
const without = (spans, cuts) => cuts.reduce((kept, [from, to]) =>
  kept.flatMap(([start, end]) => [[start, Math.min(end, from)], [Math.max(start, to), end]]).filter(([start, end]) => start < end), spans);
const offered = (name) => without(spansOf(draft.suggestion?.quotes, name), spansOf(draft.removed, name));
const characters = (side) => Array.from(draft.texts[SIDES.indexOf(side)]);
const pickedText = () => characters(picked.side).slice(picked.start, picked.end).join("");

function wordsOf(side) {
  const words = [];
  let at = 0;
  for (const { segment, isWordLike } of new Intl.Segmenter(undefined, { granularity: "word" }).segment($(side).textContent)) {
    const end = at + Array.from(segment).length;
    if (isWordLike || /[^\s\p{P}]/u.test(segment)) words.push([at, end]);
    at = end;
  }
  return words;
}

// The part of each span that is whole words. Those that touch or overlap are joined.
function tidy(spans, side) {
  const [words, joined] = [wordsOf(side), []];
  for (const [from, to] of spans.toSorted((one, other) => one[0] - other[0])) {
    const inside = words.filter(([start, end]) => start < to && end > from), last = joined.at(-1);
    if (inside.length && last && inside[0][0] <= last[1] + 1) last[1] = Math.max(last[1], inside.at(-1)[1]);
    else if (inside.length) joined.push([inside[0][0], inside.at(-1)[1]]);
  }
  return joined;
}

function pick(side, from, to, more = {}) {
  const [[start, end] = []] = tidy([[from, to]], side);
  picked = end ? { side, start, end, ...more } : null;
  drawPicked();
}

function drawPicked() {
  const range = new Range();
  if (picked) {
    const walker = document.createTreeWalker($(picked.side), NodeFilter.SHOW_TEXT);
    for (let at = 0, node; (node = walker.nextNode()); ) {
      const own = Array.from(node.data), units = (offset) => own.slice(0, offset - at).join("").length;
      if (picked.start >= at && picked.start < at + own.length) range.setStart(node, units(picked.start));
      if (picked.end > at && picked.end <= at + own.length) range.setEnd(node, units(picked.end));
      at += own.length;
    }
  }
  CSS.highlights?.set("picked", new Highlight(range));
  write("picked", picked ? `Selected: “${pickedText()}”` : "");
  const labelled = state.kind === "label" || ticked().length;
  for (const id of ["quote", "unquote", "ignore"]) $(id).disabled = !picked || !(labelled || id === "ignore");
  $("adopt").disabled = !$("texts").querySelector("mark");
  return range;
}

// Trimming one of the model's quotes makes the rest of it the person's. Its other quotes stay the model's.
function correct(adding) {
  const { side, start, end } = picked, cut = [[start, end]], several = state.kind !== "label";
  for (const name of !several ? [side] : adding ? [$("question").value] : ticked().map(question)) {
    const [own, removed] = [spansOf(draft.quotes, name), spansOf(draft.removed, name)];
    const hit = offered(name).filter(([from, to]) => from < end && to > start);
    draft.quotes[name] = tidy(adding ? [...own, ...cut] : without([...own, ...hit], cut), side);
    draft.removed[name] = tidy(adding ? without(removed, cut) : [...removed, ...without(hit, without(hit, cut))], side);
  }
  touch();
}

function touch() {
  Object.assign(draft, { touched: true, choices: ticked() });
  picked &&= { ...picked, spent: true };
  getSelection().removeAllRanges();
  write("status", "The quotes are saved when you give the label.");
  draw();
}

for (const side of SIDES) {
  $(side).onclick = ({ clientX, clientY }) => {
    const point = document.caretPositionFromPoint?.(clientX, clientY), range = document.caretRangeFromPoint?.(clientX, clientY);
    if (selectedSpan($(side)) || !(point || range)) return;
    const at = offsetAt($(side), point?.offsetNode ?? range.startContainer, point?.offset ?? range.startOffset);
    const holds = ([start, end]) => start <= at && at <= end, word = wordsOf(side).find(holds);
    const quote = $(side).basis.slice(1).flat().map(({ start, end }) => [start, end]).find(holds);
    const first = picked?.side === side && picked.first && !picked.spent && picked;
    if (!word) pick(side, 0, 0);
    else if (first && holds([first.start, first.end])) pick(side, ...word, { first: true });
    else if (first) pick(side, Math.min(first.start, word[0]), Math.max(first.end, word[1]));
    else pick(side, ...(quote ?? word), { first: true });
  };
  $(side).onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key] * ($(side).matches(":dir(rtl)") ? -1 : 1), words = wordsOf(side);
    if (!step || !words.length) return;
    event.preventDefault();
    const own = picked?.side === side && picked, last = own ? (own.head ?? words.findIndex((word) => word[1] === own.end)) : -1;
    const head = Math.max(0, Math.min(last + step, words.length - 1)), anchor = event.shiftKey && own ? (own.anchor ?? last) : head;
    pick(side, words[Math.min(head, anchor)][0], words[Math.max(head, anchor)][1], { head, anchor });
    const [box, frame] = [drawPicked().getBoundingClientRect(), $(side).getBoundingClientRect()];
    $(side).scrollTop += Math.max(0, box.bottom - frame.bottom + 8) || Math.min(0, box.top - frame.top - 8);
  };
}
document.onselectionchange = () => {
  for (const side of draft ? SIDES : []) if (selectedSpan($(side))) pick(side, ...Object.values(selectedSpan($(side))));
};
$("quote").onclick = () => correct(true);
$("unquote").onclick = () => correct(false);
$("adopt").onclick = () => {
  const several = state.kind !== "label";
  for (const name of several ? ticked().map(question) : SIDES.slice(0, draft.texts.length))
    draft.quotes[name] = tidy([...spansOf(draft.quotes, name), ...offered(name)], several ? "text" : name);
  touch();
};
const ignore = (words) => ask("ignore", { words }, `Ignoring “${words}” everywhere.`);
$("ignore").onclick = () => (ignore(pickedText()), pick("text", 0, 0), getSelection().removeAllRanges());

// Opens the form for a class, or for a `fresh` one. With neither, it closes.
function edit(own, fresh = false) {
  [editing, adding] = [own?.choice, fresh];
  [$("aspect").value, $("name").value] = editing ?? [state.kind === "aspects" ? $("aspect").value : "", ""];
  $("description").value = own?.description ?? "";
  draw();
  if (own || fresh || document.activeElement === $("description")) $("name").focus();
}
const change = async (action, choice, done) => (await ask(action, { old: editing, new: choice, words: $("description").value }, done)) && edit();
$("class").onsubmit = () => (change("class", [state.kind === "aspects" ? $("aspect").value : "", $("name").value], "Class saved."), false);
$("merge").onclick = () => change("merge", state.classes.find(({ choice }) => title(choice) === $("into").value)?.choice, "Merged. Undo parts them again.");
$("remove").onclick = () => change("remove", editing, "Class removed.");
$("cancel").onclick = () => edit();
$("new").onclick = () => edit(null, true);
$("audit").onclick = () => open(`/audit${location.search}`, "_blank", "noopener");
$("phrases").onsubmit = () => (ignore($("phrase").value).then((saved) => saved && ($("phrase").value = "")), false);
$("kind").onchange = () => ask("kind", { kind: $("kind").value }, "Saved.");
$("aim").onchange = () => ask("aim", { aim: +$("aim").value }, "Saved.");
$("accept").onclick = () => performance.now() - draft.changed < 500 ? write("status", "The suggestion has just changed. Look again.")
  : decide("answer", state.kind === "label" ? draft.suggestion.choices : ticked());
$("skip").onclick = () => decide("skip");
$("undo").onclick = () => decide("undo");
$("search").oninput = $("likely").onchange = () => ask("open");
$("queue").onchange = () => (ask("open"), draw(), $("search").focus()); // It is hidden for the other queues.
$("filter").oninput = draw;

for (const button of document.querySelectorAll("[data-file]")) button.onclick = async () => {
  button.disabled = true;
  write("status", "Preparing the download…");
  try {
    const reply = await fetch(`/${button.dataset.file}${location.search}`);
    if (!reply.ok) throw new Error(await reply.text());
    make("a", { href: URL.createObjectURL(await reply.blob()), download: button.dataset.file }).click();
    write("status", "Downloaded. Your labels are in the column true_label.");
  } catch (error) {
    write("error", `The download failed. ${error.message}`);
  }
  button.disabled = false;
};

// Enter presses a button that was reached by keyboard. A button that was clicked gives the keys back.
document.onclick = ({ detail }) => detail && document.activeElement.closest("button")?.blur();
document.onkeydown = (event) => {
  const { target } = event, key = event.key.length > 1 ? event.key : event.key.toUpperCase();
  const command = event.ctrlKey || event.metaKey, typing = target.matches("input, aside select");
  const act = document.querySelector(`[data-key="${CSS.escape(command ? key === "Z" && "U" : key)}"]`);
  if (event.altKey || event.isComposing || (key === "Enter" && target.matches("button, a"))) return;
  if (key === "Escape" || (key === "Enter" && target.matches("#search, #filter"))) {
    if (key === "Enter" && target.id === "filter") $("choices").querySelector("button:not([hidden])")?.click();
    if (key === "Escape" && draft) pick("text", 0, 0);
    return target.blur();
  }
  const focused = !command && { T: $("text"), "/": $("filter") }[key];
  if (typing || !(act || focused)) return;
  event.preventDefault();
  if (focused) focused.focus();
  else if (!event.repeat) act.click();
};

(async function poll() {
  await ask(!state ? "open" : draft ? "state" : "next").finally(() => setTimeout(poll, 400));
})();
