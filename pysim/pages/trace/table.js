// The triangular table: a cell for each span, with a chip for each unit that ever leaves rest.

const CHIP = { height: 20, gap: 3 };
const MARGIN = 26;
const END_ROOM = 36; // for the end marker
const ROW_GAP = 16;
const MAX_DOTS = 5;

class Table {
  constructor(select) {
    const placed = units.filter((unit) => unit.label !== undefined);
    this.shown = placed.filter((unit) => (unit.changes.length ? !unit.helper : everExpected(unit)));
    this.select = select;
    this.place();
    this.links = svg("g", { class: "links" });
    this.chips = this.shown.map((unit) => this.chip(unit));
    const style = `max-width:${1.2 * this.width}px;min-width:${this.width}px`;
    this.element = svg(
      "svg",
      { class: "table", viewBox: `0 0 ${this.width} ${this.height}`, style },
      this.backdrop(),
      this.links,
      this.chips.map((chip) => chip.element),
    );
  }

  // Row 0 has the terminals and the end marker; row n has the nonterminals of length n.
  place() {
    const rowOf = (unit) => (unit.kind === "nonterminal" ? unit.length : 0);
    const spanning = this.shown.filter((unit) => unit.kind !== "end_marker");
    this.columns = spanning.reduce((n, u) => Math.max(n, u.start + u.length), data.tokens.length);
    const widest = spanning.reduce((most, unit) => Math.max(most, naturalWidth(unit)), 0);
    // A rule may be cut short to keep the table narrow, but a unit's label never is.
    const labels = spanning.reduce((most, unit) => Math.max(most, labelWidth(unit) + 12), 36);
    const isPhone = innerWidth < 700;
    const gap = isPhone ? 6 : 12;
    const share = isPhone ? (innerWidth - 20 - MARGIN - END_ROOM) / this.columns - gap : Math.max(820 / this.columns - gap, 84);
    this.chipWidth = Math.max(labels, Math.min(Math.max(widest, 52), 150, share));
    this.pitch = this.chipWidth + gap;

    const depths = Array(this.columns + 1).fill(0);
    // Within a cell, what primes first lies lowest, so that every link points up.
    const cells = Map.groupBy(this.shown, (unit) => `${rowOf(unit)} ${unit.start}`);
    for (const cell of cells.values()) {
      cell.sort((a, b) => firstPrimed(a) - firstPrimed(b));
      cell.forEach((unit, slot) => (unit.slot = slot));
      depths[rowOf(cell[0])] = Math.max(depths[rowOf(cell[0])], cell.length);
    }

    this.rows = [];
    let y = 2;
    for (let row = this.columns; row >= 0; row--) {
      const height = Math.max(depths[row] * (CHIP.height + CHIP.gap) + CHIP.gap, 14);
      this.rows[row] = { top: y, height };
      y += height + (depths[row] ? ROW_GAP : 5);
    }
    this.height = y + 4;
    this.width = this.centre(this.columns, 1) - this.pitch / 2 + END_ROOM;
    for (const unit of this.shown) {
      const { top, height } = this.rows[rowOf(unit)];
      const width = unit.kind === "end_marker" ? 26 : this.chipWidth;
      const x = this.centre(unit.start, unit.length) - (this.chipWidth - width) / 2;
      unit.box = { x, y: top + height - (unit.slot + 1) * (CHIP.height + CHIP.gap), width };
    }
  }

  terminalsAt(start) {
    return this.shown.filter((u) => u.kind === "terminal" && u.start === start && u.changes.length);
  }

  centre(start, length) {
    return MARGIN + (start + length / 2) * this.pitch;
  }

  backdrop() {
    const parts = [];
    for (let length = 1; length <= this.columns; length++) {
      const { top, height } = this.rows[length];
      const x = this.centre(0, length) - this.pitch / 2 - 10;
      parts.push(svg("text", { class: "axis", x, y: top + height / 2 + 4 }, String(length)));
      for (let start = 0; start + length <= this.columns; start++) {
        const [left, width] = [this.centre(start, length) - this.pitch / 2 + 3, this.pitch - 6];
        parts.push(svg("rect", { class: "cell", x: left, y: top, width, height, rx: 6 }));
      }
    }
    for (let start = 0; start < this.columns; start++) {
      const place = { x: this.centre(start, 1), y: this.height - 6 };
      // Over bytes, a terminal is a class, and its name does not say which byte stands there.
      const token = data.tokens[start];
      const named = !token || this.terminalsAt(start).every((u) => u.label === token);
      const text = fitted(`${start + 1}${named ? "" : `: ${visible(token)}`}`, this.pitch, "12px");
      parts.push(svg("text", { class: "axis", ...place }, text));
    }
    return svg("g", {}, parts);
  }

  chip(unit) {
    const { x, y, width } = unit.box;
    const label = visible(unit.label);
    const isNonterminal = unit.kind === "nonterminal";
    const at = isNonterminal ? { x: 6 } : { x: width / 2, "text-anchor": "middle" };
    const rule = svg("text", { class: "rule", x: width - 5, y: 14 });
    const served = [...unit.matches.slice(0, MAX_DOTS), ...(unit.learn ? [unit.learn] : [])];
    const dots = served.map((match, index) => {
      const cx = width / 2 + 7 * (index - (served.length - 1) / 2);
      return [match, svg("circle", { cx, cy: CHIP.height, r: 2.6 })];
    });
    const element = svg(
      "g",
      {
        transform: `translate(${x - width / 2} ${y})`,
        "data-unit": unit.name,
        tabindex: 0,
        role: "button",
        onclick: () => this.select(unit),
        onkeydown: (event) => {
          if (event.key !== "Enter" && event.key !== " ") return;
          event.preventDefault();
          this.select(unit);
        },
      },
      svg("title", {}, unit.name),
      svg("rect", { width, height: CHIP.height, rx: 5 }),
      svg("text", { class: "label", ...at, y: 14 }, label),
      rule,
      dots.map(([, dot]) => dot),
    );
    return { unit, element, rule, dots, room: width - 16 - labelWidth(unit) };
  }

  show(step, selected) {
    for (const { unit, element, rule, dots, room } of this.chips) {
      const state = stateOf(unit, step);
      const marks = `${changesAt(unit, step) ? "fresh" : ""} ${unit === selected ? "chosen" : ""}`;
      element.setAttribute("class", `chip ${state} ${marks}`);
      rule.textContent = fitted(caption(unit, step, state), room, "11px");
      for (const [match, dot] of dots) dot.setAttribute("class", `dot ${stateOf(match, step)}`);
    }
    const paths = [];
    for (const match of units.filter((unit) => unit.kind === "match" && unit.parent.box)) {
      const state = stateOf(match, step);
      const chosen = match.parent === selected;
      const recent = state !== "partial" && (changesAt(match, step) || changesAt(match, step - 1));
      if (potential(match, step) > 0 && (state === "on" || recent || chosen)) {
        for (const child of partsOf(match, step).filter((unit) => unit.box)) {
          const kind = stateOf(child, step) === "gap" ? "gap" : state;
          const d = curve(child.box, match.parent.box);
          paths.push(svg("path", { class: `${kind} ${chosen ? "chosen" : ""}`, d }));
        }
      }
    }
    this.links.replaceChildren(svg("g", {}, paths));
  }
}

function everExpected(unit) {
  return unit.users.some((match) => match.changes.some(([, level]) => level === ON));
}

function firstPrimed(unit) {
  const primed = unit.changes.find(([, level]) => level === PRIMED);
  return primed?.[0] ?? data.last + (unit.changes[0]?.[0] ?? data.last);
}

function labelWidth(unit) {
  return textWidth(visible(unit.label), "600 12px");
}

function naturalWidth(unit) {
  const rules = unit.matches.map((match) => textWidth(ruleOf(match, data.last), "11px"));
  return labelWidth(unit) + rules.reduce((a, b) => Math.max(a, b), 0) + 18;
}

// A chip shows the rule of its strongest match unit, or its potential if that is unusual.
function caption(unit, step, state) {
  if (state === "partial" || state === "fading") return number(potential(unit, step));
  const active = activeMatches(unit, step);
  const ties = active.filter((m) => potential(m, step) === potential(active[0], step)).length;
  if (state === "rest" || !ties) return "";
  return ties > 1 ? `${ties} ways` : ruleOf(active[0], step);
}

function fitted(text, room, font) {
  if (!text || textWidth(text, font) <= room) return text;
  const letters = [...text].slice(0, 40);
  while (letters.length && textWidth(`${letters.join("")}…`, font) > room) letters.pop();
  return letters.length > 2 ? `${letters.join("")}…` : "";
}

function curve(child, parent) {
  const [from, to] = [child.y, parent.y + CHIP.height];
  const middle = (from + to) / 2;
  return `M${child.x} ${from}C${child.x} ${middle} ${parent.x} ${middle} ${parent.x} ${to}`;
}
