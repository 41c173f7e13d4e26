// The page of one trace: the table, with the trees and the chosen unit beside it.

const NEWS = { on: "turned on", primed: "newly primed" };
const LEGEND = { primed: "primed", on: "on", excited: "excited", ...STATE_NAMES };

const table = new Table(select);
const central = units.filter((unit) => ["global", "production", "pool"].includes(unit.kind));
const nonterminals = table.shown.filter((unit) => unit.kind === "nonterminal");
const byPlace = new Map(nonterminals.map((unit) => [placeKey(unit), unit]));
const panels = {
  trees: html("section", { class: "panel", id: "trees" }),
  pools: html("section", { class: "panel", id: "pools" }),
  unit: html("section", { class: "panel", id: "unit" }),
};
const root = data.outcomes[0].trees[0]?.[0];
let chosen = root && byPlace.get(placeKey(root));
let treeNumber = 0;

const scroller = html("div", { class: "scroll" }, table.element);
// A wide table or tree puts the panels below the table.
const basis = Math.max(table.leastWidth, 480);
const sideBasis = Math.max(root ? 0.7 * placeNodes(data.outcomes[0].trees[0])[0].width + 40 : 0, 340);
panels.pools.hidden = !central.length;
view.append(
  html(
    "div",
    { class: "columns" },
    html("section", { id: "table", style: `flex-basis:${basis}px` }, scroller, legend()),
    html("aside", { style: `flex-basis:${sideBasis}px` }, Object.values(panels)),
  ),
);
scroller.scrollLeft = (scroller.scrollWidth - scroller.clientWidth) / 2;

function placeKey({ label, start, length }) {
  return `${start} ${length} ${label}`;
}

function unitOf(node, step) {
  if (!node.leaf) return byPlace.get(placeKey(node));
  return table.terminalsAt(node.start).sort((a, b) => potential(b, step) - potential(a, step))[0];
}

function select(unit) {
  chosen = unit;
  setStep(slider.valueAsNumber);
}

function legend() {
  const seen = new Set(["primed", "on"]);
  for (const unit of units) for (const [step] of unit.changes) seen.add(stateOf(unit, step));
  if (table.shown.some((unit) => !unit.changes.length)) seen.add("gap");
  const states = Object.keys(LEGEND).filter((state) => seen.has(state) && state !== "rest");
  return html(
    "p",
    { class: "legend faint" },
    states.map((state) => html("span", { class: `pill ${state}` }, LEGEND[state])),
    "Rows are lengths, and columns are tokens. Dots are match units.",
  );
}

function showTrees(step) {
  const outcome = data.outcomes.findLast((each) => each.from <= Math.max(step, 1));
  const count = outcome.trees.length;
  const turn = (by, label, name) => {
    const onclick = () => {
      treeNumber = (treeNumber + by + count) % count;
      select(chosen);
    };
    return html("button", { type: "button", "aria-label": name, onclick }, label);
  };
  const decorate = (node) => {
    const unit = unitOf(node, step);
    return unit ? { class: `unit ${stateOf(unit, step)}`, onclick: () => select(unit) } : {};
  };
  const pager = [turn(-1, "‹", "Previous tree"), turn(1, "›", "Next tree")];
  const parts = [
    drawVerdict(outcome),
    count > 1 && html("p", { class: "pager" }, pager, `tree ${treeNumber + 1} of ${count}`),
    count > 0 && drawTree(outcome.trees[treeNumber % count], decorate),
  ];
  panels.trees.replaceChildren(html("div", {}, parts));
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
  const pools = central.map((unit) => pill(unit, step, select));
  panels.pools.replaceChildren(html("div", {}, html("h3", {}, "Central pools"), pools));
  panels.unit.replaceChildren(html("div", {}, inspect(chosen, step, select)));
  const phase = data.phases.findLast(([first]) => first <= step)?.[1];
  return [`step ${step} of ${data.last}`, phase, news(step)].filter(Boolean).join(" · ");
}
