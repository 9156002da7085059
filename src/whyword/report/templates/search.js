// Finding a query in what a case shows, and marking it there.

// Case, accents and the shapes of quotation marks and dashes do not count. Each character folds by itself, so a hit in
// the folded text can be traced back to the text on the page.
const fold = (text) =>
  text.normalize("NFKD").toUpperCase().toLowerCase().replace(/ς/g, "σ").replace(/[\u0300-\u036f\u00ad]/g, "")
    .replace(/[‘’‚‛ʼ`′]/g, "'").replace(/[“”„‟«»]/g, '"').replace(/[‐-―−]/g, "-");
const accent = (text) => text.replace(/´/g, "'"); // Often typed for an apostrophe, but it folds to a space.

// A text is searched as it is, and again without entity marks and punctuation. Soft hyphens, which fold to nothing,
// take their place. What stands within a number stays, as 250.00 is not 25000, unless it is a comma between thousands.
const SKIPPED = /((?<=\d)(?!,\d{3}(?!\d))\p{P}+(?=\d)|(?<![\p{L}.])\.(?=\d))|<\/?e[12]>|[\p{P}ʼ`−]/gu;
const FORMS = [accent, (text) => accent(text).replace(SKIPPED, (found, kept) => kept ?? "\u00ad".repeat(found.length))];

function patternOf(query) {
  const words = fold(accent(query)).split(/\s+/).filter(Boolean);
  return words.length ? new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+"), "g") : null;
}

// `parts` selects the elements to look in. No hit runs from one into the next.
function formsOf(entry, parts) {
  entry.forms ??= {};
  return (entry.forms[parts] ??= Array.from(entry.item.querySelectorAll(parts), ({ textContent }) =>
    FORMS.map((form) => fold(form(textContent))).join("\0"),
  ).join("\0"));
}

// For each UTF-16 unit of `text`, whether it lies in a hit.
function hitsIn(text, pattern) {
  const inside = new Uint8Array(text.length);
  for (const form of FORMS) {
    const blanked = form(text);
    if (fold(blanked).search(pattern) < 0) continue;
    const [starts, ends] = [[], []];
    let folded = "";
    for (const { 0: character, index } of blanked.matchAll(/\P{M}\p{M}*|\p{M}+/gu)) {
      folded += fold(character);
      while (starts.length < folded.length) {
        starts.push(index);
        ends.push(index + character.length);
      }
    }
    for (const { 0: hit, index } of folded.matchAll(pattern)) inside.fill(1, starts[index], ends[index + hit.length - 1]);
  }
  return inside;
}

function markHits(part, pattern) {
  const inside = hitsIn(part.textContent, pattern);
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  let offset = 0;
  for (const node of nodes) {
    const own = inside.subarray(offset, (offset += node.length));
    for (let end = own.lastIndexOf(1) + 1; end > 0; ) { // From the back, which leaves the earlier offsets as they are.
      const start = own.lastIndexOf(0, end - 1) + 1;
      const range = new Range();
      range.setStart(node, start);
      range.setEnd(node, end);
      range.surroundContents(Object.assign(document.createElement("em"), { className: "hit" }));
      end = start && own.lastIndexOf(1, start - 1) + 1;
    }
  }
}

function unmarkHits(item) {
  const hits = item.querySelectorAll(".hit");
  for (const hit of hits) hit.replaceWith(...hit.childNodes);
  if (hits.length) item.normalize();
}

