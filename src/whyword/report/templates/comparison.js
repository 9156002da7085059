// The texts whose decision changed, a page at a time.
const find = (id) => document.getElementById(id);
const [items, page] = [Array.from(find("cases").children), Number(find("cases").dataset.page)];
let wanted = page;

function show(count) {
  const [outcome, label] = [find("outcome").value, find("label").value];
  const matches = items.filter(({ dataset }) => ["", dataset.outcome].includes(outcome) && (!label || dataset.label.split(" ").includes(label)));
  const shown = new Set(matches.slice(0, count));
  for (const item of items) item.hidden = !shown.has(item);
  for (const item of shown) for (const text of item.querySelectorAll(".text:not(:has(span))")) drawStored(text);
  find("shown").textContent = `${matches.length.toLocaleString("en")} of ${items.length.toLocaleString("en")} changed texts`;
  find("more").hidden = shown.size === matches.length;
}

find("controls").addEventListener("input", () => show((wanted = page)));
find("more").addEventListener("click", () => show((wanted += 4 * page)));
addEventListener("beforeprint", () => show(Infinity));
addEventListener("afterprint", () => show(wanted));
show(wanted);
