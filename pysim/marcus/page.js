// Subtrees below this depth are folded away; browsers refuse to nest elements much deeper.
const MAX_DEPTH = 60;
let sentence = data[0];

// Every node that the first `count` records make. The word at position p is node 2p + 1.
function grow(count) {
  const nodes = new Map([[0, { label: "∅", children: [] }]]);
  nodes.set(2, { label: sentence.root, children: [] });
  sentence.words.forEach((word, position) => nodes.set(2 * position + 1, { word, children: [] }));
  for (const record of (sentence.records ?? []).slice(0, count)) {
    if (record === null) continue;
    const [op, name, node, child] = record;
    if (op === "CREATE") nodes.set(node, { label: name, children: [] });
    if (op === "INSERT") nodes.set(node, { word: name, children: [] });
    if (op === "LABEL") nodes.get(node).label += `-${name}`;
    if (op === "ATTACH") {
      const taken = nodes.get(child);
      const role = "word" in taken ? { label: name || "inserted", children: [taken] } : taken;
      nodes.get(node).children.push(role);
    }
  }
  return nodes;
}

function tree(node, depth = 0) {
  if (depth > MAX_DEPTH) return html("div", { class: "tree" }, "…");
  const branches = node.children.map((child) => tree(child, depth + 1));
  return html("div", { class: "tree" },
    html("span", { class: "word" in node ? "word" : "label" }, node.word ?? node.label),
    branches.length > 0 && html("div", { class: "branches" }, branches));
}

function cells(items, nodes) {
  return items.map((item) => html("div", { class: "cell" },
    tree(nodes.get(item.node)), html("div", { class: "notes faint" }, item.notes)));
}

function rivals(step) {
  return step.rivals.map((rival) => html("div",
    { class: `rival ${rival.name === step.chosen ? "chosen" : ""}` },
    html("span", { class: rival.idle && "faint", title: rival.idle && "its packet is not active" },
      rival.name),
    html("meter", { value: rival.share, "aria-label": rival.name }),
    html("span", { class: "value" }, rival.value)));
}

function arcs(count, marksLatest) {
  const centres = [null];
  let width = 10;
  for (const word of sentence.words) {
    const room = Math.max(innerWidth < 700 ? 56 : 70, textWidth(word, "15px") + 16);
    centres.push(width + room / 2);
    width += room;
  }
  // An arc is made after all those beneath it, so it need only clear the ones before it.
  const levels = [];
  const skyline = centres.map(() => 0);
  for (const [word, head] of sentence.arcs) {
    const [from, to] = head ? [Math.min(word, head), Math.max(word, head)] : [0, skyline.length];
    levels.push(1 + Math.max(...skyline.slice(from, to)));
    skyline.fill(levels.at(-1), from, to);
  }
  const base = 22 * Math.max(1, ...levels) + 16;
  const drawn = sentence.arcs.slice(0, count).map(([word, head, label], index) => {
    const end = centres[word];
    const start = head ? centres[head] + 6 * Math.sign(word - head) : end;
    const top = base - 22 * levels[index];
    return svg("g", { class: `arc ${marksLatest && index === count - 1 ? "latest" : ""}` },
      svg("path", { d: `M${start},${head ? base : top}V${top}H${end}V${base}m-3,-6l3,6l3,-6` }),
      svg("text", { x: (start + end) / 2, y: top - 4 }, label));
  });
  return svg("svg", { width: width + 10, height: base + 24 }, drawn,
    sentence.words.map((word, index) => svg("text", { x: centres[index + 1], y: base + 17 }, word)));
}

// What the parse gave, which stands above the steps.
function showResult() {
  const unknown = (sentence.unknown ?? []).map((word) => `“${word}”`);
  const status = sentence.failed ? "reject" : "accept";
  const notes = [sentence.outcome.replace(/^accept(, )?/, "")];
  const hasStrength = !sentence.failed && sentence.outcome.includes("strength");
  if (hasStrength) notes.push(html("span", { class: "faint" }, "(higher is surer)"));
  const picture = sentence.arcs ? arcs(sentence.arcs.length, false) : tree(grow(Infinity).get(2));
  result.replaceChildren(html("div", {},
    html("div", { id: "outcome", class: sentence.failed && "failed" }, drawVerdict({ status, notes }),
      unknown.length > 0 && html("p", {}, `Not in the lexicon: ${unknown.join(", ")}`)),
    !sentence.failed && html("section", { id: "final", class: "panel" },
      html("h2", {}, sentence.arcs ? "Result: each arrow goes from a head to its dependent" : "Final tree"),
      picture)));
}

function choose(index) {
  sentence = data[index];
  showResult();
  setSteps(sentence.steps.length, 0);
}

function panel(id, title, hint) {
  return html("section", { id, class: "panel" },
    html("h2", {}, title), html("p", { class: "key" }, hint), html("div", { class: "body" }));
}

const result = html("div");
const panels = {
  buffer: panel("buffer", "Buffer", "What the parser looks at next, with its features. A ? marks one in doubt."),
  rivals: panel("rivals", "Competing choices", "The bold one scored best. A grey rule is not active here."),
  stack: panel("stack", "Stack, from the top", "What has been begun, and is not finished."),
  arcs: panel("arcs", "Arcs so far", "The newest is blue."),
};
const texts = data.map((each) => each.words.join(" ").replace(/ (?=[.,;:?!]( |$))/g, ""));
summary.append(data.length > 1 ? sentenceMenu(texts, choose) : html("p", { class: "sentence" }, texts[0]), result);
view.append(html("div", { id: "stage" }, Object.values(panels)));
showResult();

function draw(index) {
  const step = sentence.steps[index];
  const nodes = grow(step.made);
  const fill = (id, ...parts) => panels[id].lastChild.replaceChildren(html("div", {}, parts));
  const row = (items, more) => html("div", { class: "row" }, cells(items, nodes),
    items.length === 0 && html("span", { class: "faint" }, "Empty."),
    more > 0 && html("span", { class: "faint" }, `and ${more} more`));
  const isDone = step.rivals.length === 0;
  fill("buffer", row(step.buffer));
  fill("rivals", rivals(step));
  fill("stack", row(isDone ? [] : step.stack, isDone ? 0 : step.depth - step.stack.length));
  fill("arcs", sentence.arcs && arcs(step.made, true));
  panels.arcs.hidden = !sentence.arcs;
  return `step ${index + 1} of ${sentence.steps.length}: ${isDone ? "done" : step.chosen ?? "no rule applies"}`;
}
