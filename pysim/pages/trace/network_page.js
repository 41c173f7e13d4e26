// The page of one trace: the table, with the trees and the chosen unit beside it.

const NEWS = { on: "turned on", primed: "newly primed" };
const LEGEND = { primed: "primed", on: "on", excited: "excited", ...STATE_NAMES };
const MEANINGS = {
  primed: "5: a rule fits these tokens",
  on: "10: part of a whole parse",
  partial: "under 5: a rule fits in part",
  excited: "over 10: being learned",
};

const table = new Table(select);
const central = units.filter((unit) => ["global", "production", "pool"].includes(unit.kind));
const nonterminals = table.shown.filter((unit) => unit.kind === "nonterminal");
const byPlace = new Map(nonterminals.map((unit) => [placeKey(unit), unit]));
const panels = {
  unit: html("section", { class: "panel", id: "unit" }),
  trees: html("section", { class: "panel", id: "trees" }),
  pools: html("section", { class: "panel", id: "pools" }),
};
const root = data.outcomes[0].trees[0]?.[0];
const longest = nonterminals.toSorted((a, b) => a.length - b.length).at(-1);
// The page opens on the unit that uses a rule just learned, or else the longest where a rule lost.
const taught = nonterminals.find((unit) => unit.matches.some((match) => match.recruited && potential(match, data.last) === ON));
const contested = nonterminals.filter((unit) => losersOf(unit, data.last).length).toSorted((a, b) => a.length - b.length).at(-1);
let chosen = taught ?? contested ?? (root && byPlace.get(placeKey(root))) ?? longest;
let treeNumber = 0;

const scroller = html("div", { class: "scroll" }, table.element);
// A wide table or tree puts the panels below the table.
const basis = Math.max(table.width, 480);
const sideBasis = Math.max(root ? LEAST_SCALE * (placeNodes(data.outcomes[0].trees[0])[0].width + 16) + 24 : 0, 340);
const why = html("p", { id: "why" });
const treeScroller = html("div", { class: "scroll" });
const pager = html("p", { class: "pager" }, turn(-1, "‹", "Previous tree"), turn(1, "›", "Next tree"), html("span"));
panels.trees.append(html("h3"), pager, treeScroller);
summary.append(...story());
panels.pools.hidden = !central.length;
view.append(
  html(
    "div",
    { class: "columns" },
    html("section", { id: "table", style: `flex-basis:${basis}px` }, legend(), scroller, why, key()),
    html("aside", { style: `flex-basis:${sideBasis}px` }, Object.values(panels)),
  ),
);
if (chosen) centreOn(scroller, table.chips.find((chip) => chip.unit === chosen).element);

// A network that learns parses twice, and both results stand together at every step.
function story() {
  const [first, again] = data.outcomes;
  if (!again) return [drawOutcome(first)];
  const isLesson = (note) => /^(learned|discarded) /.test(note);
  const lessons = first.notes.filter(isLesson).map((note) => note.replace(" -> ", " → "));
  const [before, after] = [{ ...first, notes: first.notes.filter((note) => !isLesson(note)) }, again].map(drawOutcome);
  before.prepend(html("span", {}, "At first:"));
  after.prepend(html("span", {}, `Parsed again, from step ${again.from}:`));
  return [before, html("p", { id: "lesson" }, "It then ", html("strong", {}, lessons.join("; "))), after];
}

function placeKey({ label, start, length }) {
  return `${start} ${length} ${label}`;
}

function unitOf(node, step) {
  if (!node.leaf) return byPlace.get(placeKey(node));
  return table.terminalsAt(node.start).sort((a, b) => potential(b, step) - potential(a, step))[0];
}

function select(unit) {
  chosen = unit;
  redraw();
}

function legend() {
  const seen = new Set(["primed", "on"]);
  for (const unit of units) for (const [step] of unit.changes) seen.add(stateOf(unit, step));
  if (table.shown.some((unit) => !unit.changes.length)) seen.add("gap");
  const states = Object.keys(LEGEND).filter((state) => seen.has(state) && state !== "rest");
  return html(
    "p",
    { class: "legend faint" },
    states.map((state) => html("span", {}, html("span", { class: `pill ${state}` }, LEGEND[state]), MEANINGS[state])),
  );
}

function key() {
  const b = (text) => html("b", {}, text);
  const example = chosen ?? { name: "S.1.6", label: "S", start: 0, length: 6 };
  return html(
    "p",
    { class: "key", id: "key" },
    "Each box is a unit: a symbol, in bold, over some tokens. Choose one to see why it is primed or on. ",
    "Its colour shows its potential: 0 at rest, 5 primed, 10 on. ",
    [b(example.name), ` is ${example.label} from token ${example.start + 1}, with length ${example.length}. `],
    [b("$"), " marks the end of the sentence. "],
    "Rows are lengths, and columns are tokens. The dots under a box are its match units: one for each way that a rule fits.",
  );
}

function turn(by, label, name) {
  const onclick = () => {
    const count = outcomeAt(slider.valueAsNumber).trees.length;
    treeNumber = (treeNumber + by + count) % count;
    redraw();
  };
  return html("button", { type: "button", "aria-label": name, onclick }, label);
}

function showTrees(step) {
  const outcome = outcomeAt(step);
  const count = outcome.trees.length;
  panels.trees.hidden = !count;
  if (!count) return;
  const decorate = (node) => {
    const unit = unitOf(node, step);
    return unit ? { class: `unit ${stateOf(unit, step)}`, onclick: () => select(unit) } : {};
  };
  const isFirst = !treeScroller.firstChild;
  panels.trees.firstChild.textContent = outcome.status === "accept" ? "Parse tree" : "Nearest tree";
  pager.hidden = count < 2;
  pager.lastChild.textContent = treeCaption(outcome, treeNumber % count);
  treeScroller.replaceChildren(drawTree(outcome.trees[treeNumber % count], decorate));
  if (isFirst) centreOn(treeScroller, treeScroller.querySelector("text"));
}

function news(step) {
  const changed = units.filter((unit) => changesAt(unit, step));
  const groups = Map.groupBy(changed, (unit) => {
    const state = stateOf(unit, step);
    return `${unit.kind.replace("_", " ")}|${NEWS[state] ?? `now ${STATE_NAMES[state] ?? state}`}`;
  });
  const largest = [...groups].sort((a, b) => b[1].length - a[1].length).slice(0, 2);
  const phrases = largest.map(([key, group]) => {
    const [kind, state] = key.split("|");
    return `${group.length} ${kind} unit${group.length > 1 ? "s" : ""} ${state}`;
  });
  return phrases.join(", ");
}

function draw(step) {
  table.show(step, chosen);
  showTrees(step);
  why.textContent = chosen ? explain(chosen, step) : "No rule fits any part of the sentence.";
  const pools = central.map((unit) => pill(unit, step, select));
  panels.pools.replaceChildren(html("div", {}, html("h3", {}, "Central pools"), pools));
  panels.unit.replaceChildren(html("div", {}, inspect(chosen, step, select)));
  const phase = data.phases.findLast(([first]) => first <= step)?.[1];
  return [`step ${step} of ${data.last}`, phase, news(step)].filter(Boolean).join(" · ");
}
