let sentence = data.sentences[0];
let selected = null;

const result = html("div", { id: "result" });
if (data.sentences.length > 1) summary.append(sentenceMenu(data.sentences.map((each) => each.text), chooseSentence));
summary.append(result);
showResult();

function chooseSentence(index) {
  sentence = data.sentences[index];
  selected = null;
  showResult();
  setSteps(sentence.steps);
}

// The arcs are wider than a phone, so the result also stands in words.
function showResult() {
  const links = sentence.heads.map((head, index) =>
    head !== null && html("span", { lang: "ja" }, `${sentence.bunsetsu[index]} → ${sentence.bunsetsu[head]}`));
  const lead = links.some(Boolean) && html("b", {}, "Each phrase, and the one that it modifies:");
  result.replaceChildren(html("p", {}, lead, links));
}

function nameOf(node) {
  return [node.phrase, node.verb].map((index) => `${index} ${sentence.bunsetsu[index]}`).join(" → ");
}

function select(node) {
  selected = node;
  redraw();
}

function isChosen(node, step) {
  return node.chosen && step === sentence.steps - 1;
}

// The attributes shared by a node's arc, curve and table row.
function nodeAttributes(node, step) {
  const level = node.levels[step];
  const classes = [
    "node",
    level > data.threshold && "activated",
    level === 0 && !isChosen(node, step) && "silent",
    isChosen(node, step) && "chosen",
    node === selected && "selected",
  ];
  return {
    class: classes.filter(Boolean).join(" "),
    onclick: () => select(selected === node ? null : node),
  };
}

function drawArcs(step) {
  let width = 0;
  const boxes = sentence.bunsetsu.map((text) => {
    const box = { left: width + 4, width: Math.max(56, textWidth(text, "16px") + 16) };
    width += box.width + 8;
    return { ...box, middle: box.left + box.width / 2 };
  });
  const heightOf = (node) => 12 + 30 * (node.verb - node.phrase) ** 0.8 + 22 * node.sense;
  const base = 20 + Math.max(0, ...sentence.nodes.map(heightOf));
  const phrases = new Set(sentence.nodes.map((node) => node.phrase));
  const arc = (from, to, y, rise) => `M${from} ${y}C${from} ${y - rise / 0.75} ${to} ${y - rise / 0.75} ${to} ${y}`;

  const candidates = sentence.nodes.map((node) => {
    const from = boxes[node.phrase].middle + 6;
    const to = boxes[node.verb].middle - 16 + 5 * Math.min(node.verb - node.phrase + node.sense, 7);
    const strength = isChosen(node, step) ? 1 : node.levels[step] / data.top;
    const d = arc(from, to, base - 4, heightOf(node));
    const style = `stroke-width:${1 + 3 * strength};opacity:${0.5 + 0.5 * strength}`;
    const labelled = strength * data.top > data.threshold || node === selected;
    return svg(
      "g",
      nodeAttributes(node, step),
      svg("title", {}, `${nameOf(node)}: ${node.relation}`),
      svg("path", { class: "target", d }),
      svg("path", { class: "line", d, style }),
      svg("path", { class: "tip", d: `M${to} ${base}l-4 -8h8z` }),
      labelled && svg("text", { class: "note", x: (from + to) / 2, y: base - heightOf(node) - 9 }, node.relation),
    );
  });
  const others = sentence.heads.map((head, index) => {
    if (head === null || phrases.has(index)) return null;
    const d = arc(boxes[index].middle + 14, boxes[head].middle - 14, base + 32, -Math.min(40, 8 + 8 * (head - index)));
    return svg("path", { class: "other", d });
  });
  const words = boxes.map((box, index) => [
    svg("rect", { class: sentence.predicates[index] ? "box predicate" : "box", x: box.left, y: base, width: box.width, height: 32, rx: 6 }),
    svg("text", { class: "word", x: box.middle, y: base + 22, lang: "ja" }, sentence.bunsetsu[index]),
    svg("text", { class: "note", x: box.middle, y: base + 46 }, index),
  ]);
  return svg("svg", { id: "arcs", width, height: base + 76 }, others, candidates, words);
}

function drawCurves(step) {
  const width = Math.min(Math.max(view.clientWidth - 24, 260), 556);
  const x = (time) => 44 + ((width - 56) * time) / (sentence.steps - 1);
  const y = (level) => 250 - (240 * level) / data.top;
  const line = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });
  const levels = [0, data.threshold, data.top].map((level) => [
    line(level === data.threshold ? "threshold" : "grid", x(0), y(level), x(sentence.steps - 1), y(level)),
    svg("text", { class: "note end", x: 38, y: y(level) + 4 }, level),
  ]);
  const rounds = [];
  for (let start = 0; start < sentence.steps - 1; start += data.steps) {
    rounds.push(
      line("grid", x(start), y(0), x(start), y(data.top)),
      svg("text", { class: "note", x: x(start + data.steps / 2), y: 268 }, `round ${start / data.steps + 1}`),
    );
  }
  const selectedLast = sentence.nodes.toSorted((a, b) => (a === selected) - (b === selected));
  const curves = selectedLast.map((node) => {
    const points = node.levels.map((level, time) => `${x(time)},${y(level)}`).join(" ");
    return svg(
      "g",
      nodeAttributes(node, step),
      svg("title", {}, nameOf(node)),
      svg("polyline", { class: "target", points }),
      svg("polyline", { class: "line", points }),
      svg("circle", { class: "tip", cx: x(step), cy: y(node.levels[step]), r: 3.5 }),
    );
  });
  const cursor = line("cursor", x(step), y(0), x(step), y(data.top));
  return svg("svg", { id: "curves", viewBox: `0 0 ${width} 274`, style: `min-width:${width}px` }, levels, rounds, cursor, curves);
}

// Tab reaches one row; the arrow keys, Home and End then move the choice, and Escape clears it.
function onRowKey(event, index) {
  const last = sentence.nodes.length - 1;
  const moves = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: last, Enter: index, " ": index };
  if (event.key === "Escape") select(null);
  else if (event.key in moves) select(sentence.nodes[Math.max(0, Math.min(last, moves[event.key]))]);
  else return;
  event.preventDefault();
  view.querySelector("tr.selected")?.scrollIntoView({ block: "nearest" });
}

function drawTable(step) {
  const row = (tag, attributes, cells) =>
    html("tr", attributes, cells.map((cell, column) => html(tag, { class: column > 3 && "number" }, cell)));
  const rows = sentence.nodes.map((node, index) =>
    row(
      "td",
      {
        ...nodeAttributes(node, step),
        tabindex: node === (selected ?? sentence.nodes[0]) ? 0 : -1,
        "aria-selected": String(node === selected),
        onkeydown: (event) => onRowKey(event, index),
      },
      [index, `${nameOf(node)}${isChosen(node, step) ? " ✓" : ""}`, node.relation, node.meaning, node.drive, node.levels[step]],
    ),
  );
  const header = row("th", {}, ["Node", "Candidate", "Relation", "Frame", "Drive", "Level"]);
  return html("table", { role: "grid", "aria-label": "Candidates" }, header, rows);
}

function verdictOf(node) {
  const rules = `Decided by: ${node.rules.join(", ")}`;
  if (!node.chosen) return `Lost to node ${node.lostTo} (${nameOf(sentence.nodes[node.lostTo])}). ${rules}`;
  if (node.levels.at(-1) > data.threshold) return `Chosen. ${rules}`;
  return `Chosen, though not activated, as the best head that no winner excludes. ${rules}`;
}

function drawReasons() {
  if (selected === null) {
    const hint = "A node is one candidate. Its drive is added to its level at each step, and its rivals push it down. Choose an arc, curve or row to see why it won or lost; Tab and the arrow keys work too.";
    return html("span", { class: "faint" }, hint);
  }
  const votes = selected.votes.map(([name, vote]) => `${name} ${vote > 0 ? "+" : ""}${vote}`);
  return [
    html("h2", {}, nameOf(selected)),
    html("p", {}, verdictOf(selected)),
    html("p", { class: "faint" }, `Largest level rules: ${votes.join(", ") || "none"}`),
  ];
}

function drawKey() {
  return html(
    "p",
    { class: "key" },
    "Each arc is a candidate. ",
    [html("b", { style: "color:var(--on)" }, "Blue"), " is chosen, "],
    [html("b", { style: "color:var(--primed)" }, "amber"), ` has a level over ${data.threshold}, and dashed has 0.`],
  );
}

function draw(step) {
  const panel = (kind, ...children) => html("section", { class: `panel ${kind}` }, children);
  const panels = [sentence.message ? panel("wide", sentence.message) : panel("wide", drawKey(), drawArcs(step))];
  if (sentence.nodes.length > 0) {
    panels.push(
      panel("", html("h2", {}, "Activation levels"), drawCurves(step)),
      panel("list", html("div", { id: "reasons" }, drawReasons()), drawTable(step)),
    );
  }
  // Each new panel is scrolled as the old one was.
  const old = [...view.querySelectorAll("section")];
  const scrolls = old.map((each) => [each.scrollLeft, each.scrollTop]);
  const rowHadFocus = document.activeElement?.matches("tr.node");
  view.append(...panels);
  old.forEach((each) => each.remove());
  panels.forEach((each, index) => each.scrollTo(...(scrolls[index] ?? [0, 0])));
  if (rowHadFocus) view.querySelector("tr[tabindex='0']")?.focus({ preventScroll: true });
  if (step === 0) return "start";
  return `round ${Math.ceil(step / data.steps)}, step ${((step - 1) % data.steps) + 1}`;
}
