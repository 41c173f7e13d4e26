// Why a unit is in its state, and what became of each of its rules, in words.

// The step since which a unit's potential has been at least `level`.
function since(unit, level, step) {
  const past = unit.changes.filter(([at]) => at <= step);
  return past[past.findLastIndex(([, was]) => was < level) + 1][0];
}

function namesOf(some) {
  const names = some.slice(0, 4).map((unit) => unit.name);
  return names.join(", ") + (some.length > 4 ? ` and ${some.length - 4} more` : "");
}

function meaningOf(unit) {
  if (unit.kind === "end_marker") return `${unit.name} marks the end of the sentence.`;
  const [first, last] = [unit.start + 1, unit.start + unit.length];
  const text = data.tokens.slice(unit.start, last).join(" ").replace(/^(.{40}).+/su, "$1…");
  const place = first === last ? `token ${first}` : `tokens ${first} to ${last}`;
  return `${unit.name} is ${unit.label} over ${place}${text && `: “${text}”`}.`;
}

function whyPrimed(unit, step) {
  if (unit.kind !== "nonterminal") return "Primed by the input.";
  const at = since(unit, PRIMED, step);
  const [match] = activeMatches(unit, at - 1);
  if (!match) return `Primed at step ${at}, by learning.`;
  if (!hasAllParts(match, at - 1)) return `Its best rule, ${unit.label} → ${ruleOf(match, at - 1)}, fits only in part.`;
  const parts = partsOf(match, at - 1);
  return `Primed at step ${at}, because the ${match.recruited ? "learned " : ""}rule ${unit.label} → ${ruleOf(match, at - 1)} found ${namesOf(parts)}.`;
}

function whyOn(unit, step) {
  const at = since(unit, ON, step);
  const wholes = wholesOf(unit, at - 1, ON);
  if (wholes.length) return `On at step ${at}, as a part of ${namesOf(wholes)}.`;
  if (unit.start === 0 && unit.length === data.tokens.length) {
    return `On at step ${at}, because it is the start symbol and reaches the end mark $.`;
  }
  return `On at step ${at}.`;
}

// Whether something that is not on yet will be, before this parse is over.
function turnsOnLater(unit, step) {
  const next = data.outcomes.find((each) => each.from > Math.max(step, 1))?.from ?? Infinity;
  return unit.changes.some(([at, level]) => step < at && at < next && level >= ON);
}

function whyState(unit, step) {
  const state = stateOf(unit, step);
  if (state === "on") return `${whyPrimed(unit, step)} ${whyOn(unit, step)}`;
  if (state === "primed") {
    if (unit.kind === "end_marker") return whyPrimed(unit, step);
    const fate = turnsOnLater(unit, step) ? "It turns on later." : "It does not turn on: no parse that the network keeps uses it.";
    return `${whyPrimed(unit, step)} ${fate}`;
  }
  return {
    rest: "At rest: nothing primes it at this step.",
    partial: `Below ${PRIMED}: its best rule has only some of its parts, or weak ones.`,
    gap: "A rule that is on needs it here, but the input does not have it.",
    excited: `Above ${ON}: it takes part in the rule that is being learned.`,
    fading: "It was on, and is decaying to rest.",
  }[state];
}

function winnerOf(unit, step) {
  return unit.matches.find((match) => potential(match, step) >= ON);
}

function fateOf(match, step) {
  const state = stateOf(match, step);
  if (state === "on" || state === "excited") return "used";
  if (state === "fading") return "decaying";
  const lacking = match.children.filter((child) => potential(child, step) === 0);
  const winner = winnerOf(match.parent, step);
  const tookPart = hasAllParts(match, step) || potential(match, step) > 0;
  if (data.inhibition && winner && tookPart && !turnsOnLater(match, step)) return `lost to ${namesOf(partsOf(winner, step))}`;
  if (lacking.length) return `lacks ${namesOf(lacking)}`;
  if (state === "contending") return "competing with the other rules";
  return state === "primed" ? "has all its parts" : "not primed";
}

function hasAllParts(match, step) {
  return match.children.every((child) => potential(child, step) >= PRIMED);
}

function losersOf(unit, step) {
  return unit.matches.filter((match) => hasAllParts(match, step) && fateOf(match, step).startsWith("lost"));
}

function whyLost(match, step) {
  const readyAt = (some) => Math.max(...some.children.map((child) => since(child, PRIMED, step)));
  const winner = winnerOf(match.parent, step);
  let cause = "the winner ranks higher";
  if (data.inhibition === "mutual" && hasAllParts(winner, step)) {
    cause = readyAt(winner) < readyAt(match) ? "the winner had its parts first" : "the winner inhibited it more strongly";
  }
  return `The rule ${match.parent.label} → ${ruleOf(match, step)} over ${namesOf(partsOf(match, step))} lost: ${cause}.`;
}

function explain(unit, step) {
  const [loser] = losersOf(unit, step);
  return [meaningOf(unit), whyState(unit, step), loser && whyLost(loser, step)].filter(Boolean).join(" ");
}
