// One unit in detail: its rules, its inputs from below and above, and its course over time.

const STATE_NAMES = {
  rest: "at rest",
  partial: "partially primed",
  contending: "in a contest",
  fading: "decaying",
  gap: "expected, not found",
};
const MAX_LISTED = 12;

function pill(unit, step, select, text = unit.name) {
  const level = potential(unit, step);
  return html(
    "button",
    {
      type: "button",
      class: `pill ${stateOf(unit, step)}`,
      disabled: !unit.box,
      onclick: () => select(unit),
    },
    text.replace(" -> ", " → "),
    level > 0 && html("small", {}, number(level)),
  );
}

function course(unit, step) {
  const [width, height] = [96, 22];
  const x = (at) => (width * at) / (data.last + 1);
  const top = data.phases.length ? 15 : ON;
  const y = (level) => height - 2 - ((height - 4) * level) / top;
  const moves = unit.changes.map(([at, level]) => `H${x(at)}V${y(level)}`).join("");
  return svg(
    "svg",
    { class: "course", width, height, role: "img", "aria-label": "potential at each step" },
    svg("rect", { x: x(step), width: x(1), height }),
    svg("path", { d: `M0 ${y(0)}${moves}H${width}` }),
  );
}

function listed(title, rows) {
  const more = rows.length - MAX_LISTED;
  return (
    rows.length > 0 && [
      html("h3", {}, title),
      rows.slice(0, MAX_LISTED),
      more > 0 && html("p", { class: "faint" }, `and ${more} more`),
    ]
  );
}

function inspect(unit, step, select) {
  if (!unit) return [html("p", { class: "faint" }, "Choose a unit to see its rules.")];
  const state = stateOf(unit, step);
  const row = (about, ...content) =>
    html("div", { class: "row" }, html("span", {}, content), course(about, step));
  const strongestFirst = unit.matches.toSorted((a, b) => potential(b, step) - potential(a, step));
  const rules = strongestFirst.map((match) =>
    row(
      match,
      html("span", { class: `level ${stateOf(match, step)}` }, number(potential(match, step))),
      partsOf(match, step).map((part) => pill(part, step, select)),
      html("em", { class: "fate faint" }, match.recruited && "learned; ", fateOf(match, step)),
    ),
  );
  const above = wholesOf(unit, step, Number.MIN_VALUE).map((whole) => pill(whole, step, select));
  return [
    row(unit, pill(unit, step, select), html("span", {}, STATE_NAMES[state] ?? state)),
    listed("Its rules (match units), and their parts", rules),
    unit.learn && listed("Learn unit", [row(unit.learn, pill(unit.learn, step, select))]),
    listed("Part of", above),
    html("p", { class: "key" }, "Numbers are potentials. Lines plot them over time."),
  ];
}
