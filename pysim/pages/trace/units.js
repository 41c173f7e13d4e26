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

function outcomeAt(step) {
  return data.outcomes.findLast((each) => each.from <= Math.max(step, 1));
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

// What a match unit joins, with each helper for a group or repetition replaced by its own parts.
function partsOf(match, step, within = []) {
  return match.children.flatMap((child) => {
    const inner = child.helper && !child.box && !within.includes(child) && activeMatches(child, step)[0];
    return inner ? partsOf(inner, step, [...within, child]) : [child];
  });
}

// The units that an active match unit makes this one a part of, seen through helpers.
function wholesOf(unit, step, least) {
  const found = new Set([unit]);
  for (const each of found) {
    if (each !== unit && !each.helper) continue;
    for (const user of each.users) if (potential(user, step) >= least) found.add(user.parent);
  }
  return [...found].filter((each) => each !== unit && !each.helper);
}

function ruleOf(match, step) {
  return partsOf(match, step).map((part) => (part.helper ? `(${part.label})` : visible(part.label))).join(" ");
}

function activeMatches(unit, step) {
  const active = unit.matches.filter((match) => potential(match, step) > 0);
  return active.sort((a, b) => potential(b, step) - potential(a, step));
}
