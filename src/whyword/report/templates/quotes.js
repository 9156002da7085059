"use strict";
// A text with its quotes, for every page. Offsets count code points, as Python does, and not UTF-16 units.

// Translucent, so that it suits light and dark pages. The golden angle keeps neighbours apart.
const labelColour = (code) => `hsl(${(205 + 137.5 * code) % 360} 85% 52%/.3)`;

// Fills `element` with `text`, unchanged, as <span> and <mark> in turn. A quote is {start, end}. One with a label's
// `code` may overlap others: it gets a band of that label's colour, and ends in its number. `human` spans become <u>.
function drawText(element, text, quotes, human = []) {
  const characters = Array.from(text);
  const starting = new Map([[0, []], [characters.length, []]]);
  const spans = [...quotes, ...human.map((span) => ({ ...span, human: true }))].filter(({ start, end }) => start < end);
  for (const { start, end } of spans) starting.set(start, []).set(end, []);
  for (const span of spans) starting.get(span.start).push(span);
  const edges = [...starting.keys()].sort((one, other) => one - other);
  const add = (parent, tag) => parent.appendChild(document.createElement(tag));
  const drawn = new DocumentFragment();
  let [stretch, open, layer] = [add(drawn, "span"), [], null];
  edges.slice(1).forEach((end, index) => {
    open.push(...starting.get(edges[index]));
    const over = open.filter((span) => !span.human);
    if (over.length && stretch.localName === "span") (stretch = add(drawn, "mark")).dataset.start = edges[index];
    const coded = over.filter(({ code }) => code !== undefined).sort((one, other) => one.code - other.code);
    if (coded.length && (!layer || coded.some(({ start }) => start === edges[index]))) {
      stretch.className = "layered";
      const bands = coded.map(({ code }, band) => `${labelColour(code)} 0 ${(100 * (band + 1)) / coded.length}%`);
      (layer = add(stretch, "b")).style.background = `linear-gradient(${bands})`;
    }
    add(layer ?? stretch, over.length < open.length ? "u" : "span").append(characters.slice(edges[index], end).join(""));
    const ending = coded.filter((span) => span.end === end);
    if (ending.length) [layer.dataset.tags, layer] = [ending.map(({ code }) => code + 1), null];
    open = open.filter((span) => span.end > end);
    if (over.length && open.every((span) => span.human)) [stretch.dataset.end, stretch] = [end, add(drawn, "span")];
  });
  element.classList.add("text");
  element.dir = "auto";
  element.replaceChildren(drawn);
  return element;
}

// The offset in a drawn text of a point in the page. A point outside the text gives its nearer end.
function offsetAt(element, node, offset) {
  const before = new Range();
  before.selectNodeContents(element);
  if (before.comparePoint(node, offset) <= 0) before.setEnd(node, offset);
  return Array.from(before.toString()).length;
}

// The {start, end} of what is selected in a drawn text, or null.
function selectedSpan(element) {
  const range = getSelection().rangeCount && getSelection().getRangeAt(0);
  if (!range) return null;
  const [start, end] = ["start", "end"].map((edge) => offsetAt(element, range[`${edge}Container`], range[`${edge}Offset`]));
  return start < end ? { start, end } : null;
}

// Draws a text whose spans stand in its data attributes, as [start, end, question, code]. With a `question`, only that one's.
function drawStored(element, question = "") {
  const spans = (kind) => JSON.parse(element.dataset[kind] ?? "[]")
    .filter((span) => question === "" || span[2] === Number(question))
    .map(([start, end, , code]) => ({ start, end, code: question === "" ? code : undefined }));
  drawText(element, element.textContent, spans("quotes"), spans("human"));
}
