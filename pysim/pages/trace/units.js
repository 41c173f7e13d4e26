// The units, their links, and their states at any step.

const PRIMED = 5;
const ON = 10;
const units = data.units;

for (const unit of units) Object.assign(unit, { matches: [], users: [] });
for (const unit of units) {
  if (unit.parent === undefined) continue;
  unit.parent = units[unit.parent];
  unit.children = unit.children.map((place) => units[place]);
  if (unit.kind === "learn") unit.parent.learn = unit;
  else unit.parent.matches.push(unit);
  for (const child of unit.children) child.users.push(unit);
}

function potential(unit, step) {
  return unit.changes.findLast(([at]) => at <= step)?.[1] ?? 0;
}

function changesAt(unit, step) {
  return unit.changes.some(([at]) => at === step);
}

function stateOf(unit, step) {
  const level = potential(unit, step);
  if (level > ON || (unit.kind === "learn" && level > 0)) return "excited";
  if (level === ON) return "on";
  if (level === PRIMED) return "primed";
  if (level > PRIMED) return "fading";
  if (level === 0) return unit.users.some((user) => potential(user, step) === ON) ? "gap" : "rest";
  // Only a contest lowers a match unit that has been primed.
  const before = unit.changes.findLast(([at, was]) => at < step && (was === 0 || was >= PRIMED));
  return unit.kind === "match" && before?.[1] === PRIMED ? "contending" : "partial";
}

function number(level) {
  return Number.isInteger(level) ? String(level) : level.toFixed(2);
}

function ruleOf(match) {
  return match.children.map((child) => visible(child.label)).join(" ");
}

function activeMatches(unit, step) {
  const active = unit.matches.filter((match) => potential(match, step) > 0);
  return active.sort((a, b) => potential(b, step) - potential(a, step));
}
