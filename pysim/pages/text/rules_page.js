// The user's rules over the text. The slider moves along the text.

const MOST_LISTED = 30;
const nodes = data.nodes.map(([rule, start, end, parent, unfinished]) => ({ ...data.rules[rule], start, end, parent, unfinished }));
const fields = data.fields.map(([label, start, length]) => ({ label: `field ${label}`, start, end: start + length, kind: "field" }));
const everyRule = html("input", { type: "checkbox", autocomplete: "off", onchange: chooseBands });
const here = html("section", { class: "panel", id: "here" });
const unfinished = nodes.filter((node) => node.unfinished).map((node) => node.name);
const isWholeBefore = data.fault !== null && nodes.length > 0 && !unfinished.length;
let bands = bandsFor(false);

function stepOf(at) {
  return at;
}

function chooseBands() {
  bands = bandsFor(everyRule.checked);
  redraw();
}

// Unless `all` are asked for, token classes are left out, and a rule that repeats for one character
// after another gets one band.
function bandsFor(all) {
  const found = [...fields];
  const latest = new Map(); // by parent
  const absorbed = new Set();
  const isCharacter = (node) => node && !node.unfinished && characterEnd(node.start + 1) === node.end;
  const isRun = (a, b) => isCharacter(a) && isCharacter(b) && a.name === b.name && a.end === b.start;
  const next = new Map();
  nodes.forEach((node) => {
    next.set(latest.get(node.parent), node);
    latest.set(node.parent, node);
  });
  nodes.forEach((node, index) => {
    if (absorbed.has(node) || absorbed.has(nodes[node.parent])) return absorbed.add(node);
    if (!all && node.isClass && index > 0) return;
    let [last, times] = [node, 1];
    for (; !all && isRun(last, next.get(last)); times++) absorbed.add((last = next.get(last)));
    if (times > 1) absorbed.add(node);
    const label = times > 1 ? `${node.name} ×${times}` : node.name;
    found.push({ label, start: node.start, end: last.end, kind: node.unfinished ? "unfinished" : "rule" });
  });
  return found;
}

function drawHere(at) {
  if (at > (data.fault ?? Infinity)) return [html("h2", {}, tokenAt(at)), "Not read: it comes after the fault."];
  let [title, around] = [`Rules over ${tokenAt(at)}`, nodes.filter((node) => node.start <= at && at < node.end)];
  if (at === data.fault) {
    around = nodes.filter((node) => (isWholeBefore ? node.end === at : node.unfinished));
    title = isWholeBefore ? "Rules that end just before the fault" : "Rules unfinished at the fault";
  }
  const rows = around.slice(-MOST_LISTED).toReversed().map((node) =>
    html(
      "li",
      {},
      html("strong", {}, node.name),
      html("span", { class: "faint" }, ` ${placeOf(node.start, node.end)}`),
      html("span", { class: "source faint" }, node.source),
      html("code", {}, textOf(node.start, node.end, 40)),
    ),
  );
  return [
    html("h2", {}, title),
    html("p", { class: "key" }, rows.length ? "Innermost first, with grammar lines." : "None."),
    html("ul", {}, rows),
    around.length > MOST_LISTED && html("p", { class: "faint" }, `and ${count(around.length - MOST_LISTED)} more`),
  ];
}

function draw(at) {
  showLines(at, bands, everyRule.checked);
  here.replaceChildren(html("div", {}, drawHere(at)));
  const place = at < cells.length ? tokenAt(at) : "the end of the text";
  if (at === data.fault) return `${place}: the fault`;
  const around = nodes.filter((node) => node.start <= at && at < node.end).map((node) => node.name);
  return around.length ? `${place}: ${chainOf(around, 4)}` : place;
}

if (unfinished.length) summary.append(html("p", { id: "inside" }, "Inside ", html("strong", {}, chainOf(unfinished, 6))));
if (isWholeBefore) summary.append(html("p", { id: "inside" }, "The text before it is a whole ", html("strong", {}, nodes[0].name)));
view.append(
  html(
    "section",
    {},
    lines,
    html(
      "p",
      { class: "key" },
      `Each bar is a rule of the grammar, over the ${data.unit}s that it matched. `,
      unfinished.length > 0 && "A dashed one had begun, but not ended, at the fault. ",
      !overWords && "Gaps only make room for the names; a space is shown as ␣. ",
      `Choose any ${data.unit} to list its rules. Where the text can be read in several ways, one is drawn. `,
      html("label", {}, everyRule, "Draw the rules of single characters too"),
    ),
  ),
  here,
);
