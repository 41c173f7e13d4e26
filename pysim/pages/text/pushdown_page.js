// A pushdown core's run. Step n is after n tokens, and the last is the verdict.

const MOST_LISTED = 40;
const lastStep = data.steps.length - 1;
const panels = Object.fromEntries(["states", "stack", "fields"].map((id) => [id, html("section", { id, class: "panel" })]));
const bandOf = ({ rule, start, end, state }) => ({ label: rule, start, end, kind: "field", look: state });
const everyField = data.changes.filter(({ start, end }) => end > start).map(bandOf);

function stepOf(at) {
  return Math.min(at + 1, lastStep);
}

function fill(panel, title, rows, total, ifNone) {
  const body = rows.length ? html("ul", {}, rows) : html("p", {}, ifNone);
  const more = total > rows.length && html("p", { class: "faint" }, `and ${count(total - rows.length)} more`);
  panel.replaceChildren(html("div", {}, html("h2", {}, title), body, more));
}

function showStates(live, before) {
  const rows = live.slice(0, MOST_LISTED).map((number) => {
    const { signal, rules, takes } = data.states[number];
    return html(
      "li",
      { class: before.includes(number) ? "" : "fresh" },
      html("strong", {}, signal),
      html("span", { class: "faint" }, rules.length > 0 && ` in ${rules.slice(0, 4).join(", ")}`),
      html("code", {}, takes ? `can take ${takes}` : "takes nothing more"),
    );
  });
  fill(panels.states, `Live states: ${live.length}`, rows, live.length, "None: no sentence begins like this.");
}

function showStack(top, step) {
  const rows = [];
  for (let entry = data.entries[top]; entry && rows.length < MOST_LISTED; entry = data.entries[entry.below]) {
    const returns = data.symbols[entry.symbol];
    rows.push(
      html(
        "li",
        { class: entry.position + 1 === step ? "fresh" : "" },
        html("strong", {}, `pushed at ${tokenAt(entry.position)}`),
        html("code", {}, returns.length > 0 && `returns to ${returns.slice(0, 4).join(", ")}${returns.length > 4 ? ", …" : ""}`),
      ),
    );
  }
  const depth = data.entries[top]?.depth ?? 0;
  const title = data.capacity ? `Stack: ${count(depth)} of ${count(data.capacity)} entries` : "Stack";
  fill(panels.stack, title, rows, depth, data.capacity ? "Empty." : "This grammar needs none.");
}

// The fields that are confirmed by a step, and each capture's candidate, if it has one.
function fieldsAt(step) {
  const confirmed = [];
  const candidates = new Map();
  for (const change of data.changes) {
    if (change.step > step) break;
    candidates.delete(change.rule);
    if (change.state === "confirmed") confirmed.push(change);
    else if (change.state !== "dropped") candidates.set(change.rule, { ...change, end: change.end ?? step });
  }
  const isVoid = step === lastStep && data.status !== "accept";
  return isVoid ? [] : [...confirmed, ...candidates.values()];
}

function showFields(found, step) {
  const STATES = { open: "being read", waiting: "ended, but in doubt", confirmed: "confirmed" };
  const rows = found.slice(-MOST_LISTED).toReversed().map((field) =>
    html(
      "li",
      { class: `${field.state} ${field.step === step ? "fresh" : ""}` },
      html("strong", {}, field.rule),
      html("span", { class: "faint" }, ` start ${field.start}, length ${field.end - field.start}: ${STATES[field.state]}`),
      html("code", {}, textOf(field.start, field.end)),
    ),
  );
  const ifNone = step < lastStep ? "None yet." : data.status === "accept" ? "None." : "None: the text was not accepted.";
  fill(panels.fields, "Fields", rows, found.length, ifNone);
}

function draw(step) {
  const [live, top, move] = data.steps[step];
  const found = fieldsAt(step);
  showLines(step === lastStep ? (data.fault ?? cells.length - 1) : step - 1, found.map(bandOf), data.changes.length && step, everyField);
  showStates(data.liveSets[live], step ? data.liveSets[data.steps[step - 1][0]] : []);
  showStack(top, step);
  showFields(found, step);
  if (step === 0) return `before the first ${data.unit}`;
  if (step === lastStep) return `the verdict: ${data.status}`;
  return `${tokenAt(step - 1)}: ${["the stack stays", "push", "pop"][move]}; ${counted(data.liveSets[live].length, "live state")}`;
}

function key() {
  const b = (text) => html("b", {}, text);
  const fields = data.stores
    ? " cannot be decided in one pass here, so the core stores the packet and sends them at its end."
    : " are listed newest first, with starts counted from 0. They hold only if the verdict is accept.";
  return html(
    "p",
    { class: "key" },
    ["A ", b("state"), " is one way to read the input so far. It is one flip-flop, and has this name in the Verilog. "],
    ["The ", b("stack"), " is listed from its top. An entry says in which states to go on when a nested rule ends. "],
    data.captures > 0 && [b("Fields"), fields],
    " A blue edge marks what is new at this step.",
  );
}

panels.fields.hidden = !data.captures;
lines.classList.toggle("short", cells.length < 50);
view.className = "run";
view.append(lines, ...Object.values(panels), key());
