// The text, wrapped into lines, with labelled bands over parts of it. Positions count tokens from 0.
// A band is {start, end, label, kind}; bands come outermost first.

const PART = 1200; // tokens drawn at once
const SHORT_BAND = 10; // tokens
const LABEL_PADDING = 12;
const WORD_PADDING = 10;
const LEAST_CELL = 8; // a combining mark has no width of its own
const cells = data.cells;
// Parts are cut so that the fault has most of one before it.
const partShift = cells.length > PART && data.fault !== null ? (1.75 * PART - (data.fault % PART)) % PART : 0;
const overWords = data.unit === "word";
const lines = html("div", { id: "lines", tabindex: 0, onkeydown: onLinesKey });

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const shownCell = (at) => (cells[at] === " " ? "␣" : cells[at]);

function characterStart(at) {
  while (cells[at] === "") at--;
  return at;
}

function characterEnd(at) {
  while (cells[at] === "") at++;
  return at;
}

function textOf(start, end, most = 60) {
  const text = cells.slice(start, Math.min(end, start + most)).join(overWords ? " " : "");
  return end - start > most ? `${text}…` : text;
}

function placeOf(start, end) {
  return end - start === 1 ? `${data.unit} ${count(end)}` : `${data.unit}s ${count(start + 1)} to ${count(end)}`;
}

function tokenAt(at) {
  return `${placeOf(at, at + 1)}, ${cells[at] === "" ? "part of " : ""}“${shownCell(characterStart(at))}”`;
}

// The fault with a little of the text on each side, for the first screen.
function drawExcerpt() {
  const at = characterStart(data.fault);
  const [reach, gap] = overWords ? [4, " "] : [innerWidth < 700 ? 16 : 48, ""];
  const from = characterStart(Math.max(0, at - reach));
  const breaks = cells.slice(0, at).flatMap((cell, index) => (cell === "\\n" ? [index] : []));
  const column = cells.slice((breaks.at(-1) ?? -1) + 1, at).filter(Boolean).length + 1;
  return html(
    "p",
    { id: "excerpt" },
    html(
      "code",
      {},
      [from > 0 && "…", textOf(from, at), gap],
      html("mark", { class: "fault" }, shownCell(at) ?? "end"),
      [gap, textOf(characterEnd(at + 1), cells.length, reach)],
    ),
    breaks.length > 0 && [" ", html("span", { class: "place faint" }, `line ${count(breaks.length + 1)}, column ${count(column)}`)],
  );
}

function cellWidth(at) {
  if (cells[at] === "") return 0;
  return Math.max(textWidth(shownCell(at) ?? "end", "16px", "monospace"), LEAST_CELL) + (overWords ? WORD_PADDING : 0);
}

function labelWidth(band) {
  return textWidth(band.label, "12px") + LABEL_PADDING;
}

// Cuts [from, to) into lines that have room for the label of each band that ends in them.
function wrap(from, to, bands, room) {
  const ending = Map.groupBy(bands, (band) => characterStart(Math.min(band.end, to) - 1));
  const found = [];
  let line = null;
  for (let at = from; at < to; at = characterEnd(at + 1)) {
    const rightEdge = ({ start, edges }) => {
      const needs = (ending.get(at) ?? []).map((band) => edges[Math.max(characterStart(band.start), start) - start] + labelWidth(band));
      return Math.max(edges.at(-1) + cellWidth(at), ...needs);
    };
    const isFull = line && cells[at - 1] !== "\\n" && rightEdge(line) > room;
    if (isFull) {
      // A short band moves to the next line whole, and the fault or a line end never moves alone.
      const reach = at === data.fault || cells[at] === "\\n" ? at - 1 : at;
      const begun = bands.filter((band) => band.end > reach && band.start > Math.max(line.start, at - SHORT_BAND));
      const first = begun.reduce((least, band) => Math.min(least, characterStart(band.start)), at);
      at = line.end = first > line.start ? first : at;
    }
    if (!line || isFull || cells[at - 1] === "\\n") found.push((line = { start: at, edges: [0] }));
    const edge = rightEdge(line);
    line.end = characterEnd(at + 1);
    while (line.edges.length <= line.end - line.start) line.edges.push(edge);
  }
  return found;
}

// A band that is narrower than its label is padded at both ends, so that its text stays together
// and in the middle. Gives each token's padding, and the left edge of each position.
function spread({ start, end }, bands, room) {
  const boxes = Array.from({ length: end - start }, (_, index) => ({ before: 0, width: cellWidth(start + index), after: 0 }));
  const widthOf = (some) => some.reduce((sum, box) => sum + box.before + box.width + box.after, 0);
  const innermostFirst = bands.toReversed().toSorted((a, b) => (a.end > end) - (b.end > end));
  for (const band of innermostFirst) {
    const under = boxes.slice(Math.max(characterStart(band.start) - start, 0), band.end - start).filter((box) => box.width);
    const lack = labelWidth(band) - widthOf(under);
    if (lack <= 0 || (band.end > end && widthOf(boxes) + lack > room)) continue;
    under[0].before += lack / 2;
    under.at(-1).after += lack / 2;
  }
  const edges = [0];
  for (const box of boxes) edges.push(edges.at(-1) + widthOf([box]));
  return { boxes, edges };
}

function drawLine(line, bands, reserved, room) {
  const { start, end } = line;
  const crosses = (band) => band.start < end && band.end > start;
  // Rules that fill a line but began before it are named in its heading, or deep texts would be all bands.
  const passes = (band) => band.kind !== "field" && band.start < start && (band.end >= end || band.kind === "unfinished");
  const isDrawn = (band) => crosses(band) && !passes(band);
  const { boxes, edges } = spread(line, reserved.filter(isDrawn), room);
  const skyline = Array(end - start).fill(0);
  const drawn = bands.filter(isDrawn).toReversed().map((band) => {
    const [first, past] = [Math.max(characterStart(band.start), start) - start, Math.min(band.end, end) - start];
    const level = Math.max(...skyline.slice(first, past));
    skyline.fill(level + 1, first, past);
    const width = Math.max(edges[past] - edges[first], band.look === "open" ? labelWidth(band) : 0);
    const marks = [band.kind, band.start < start && "from-before", band.end > end && "goes-on", band.look];
    return html(
      "span",
      {
        class: `band ${marks.filter(Boolean).join(" ")}`,
        style: `left:${edges[first]}px;width:${width - 1}px;--level:${level}`,
        title: `${band.label}: ${placeOf(band.start, band.end)}`,
        onclick: () => moveTo(start + first),
      },
      labelWidth(band) < width + 1 ? band.label : "…",
    );
  });
  const tokens = [];
  for (let at = start; at < end; at = characterEnd(at + 1)) {
    const marks = [at === characterStart(data.fault ?? -1) && "fault", cells[at] === " " && "faint", at > (data.fault ?? Infinity) && "unread"];
    const { before, width, after } = boxes[at - start];
    const style = `width:${width}px;margin:0 ${after}px 0 ${before}px`;
    const attributes = { class: `token ${marks.filter(Boolean).join(" ")}`, "data-at": at, style, onclick: () => moveTo(at) };
    tokens.push(html("span", attributes, shownCell(at) ?? "end"));
  }
  const around = bands.filter((band) => crosses(band) && passes(band)).map((band) => band.label);
  return html(
    "div",
    { class: "line" },
    html("div", { class: "heading faint" }, `from ${placeOf(start, start + 1)}`, around.length > 0 && ` · in ${chainOf(around, 3)}`),
    html("div", { class: "tokens", style: `--levels:${Math.max(...skyline)}` }, drawn, tokens),
  );
}

function chainOf(labels, most) {
  return (labels.length > most ? ["…", ...labels.slice(-most)] : labels).join(" › ");
}

let drawnAs = null;
let followed = null;

// Draws the part of the text that holds `cursor`. It is laid out again only if `version` changes.
// Room is made for the `reserved` bands, so that the text can stay put while those drawn come and go.
function showLines(cursor, bands, version, reserved = bands) {
  const length = cells.length + (data.fault === cells.length);
  const part = Math.floor((characterStart(Math.max(0, Math.min(cursor, length - 1))) + partShift) / PART);
  const [from, to] = [part, part + 1].map((each) => characterEnd(Math.max(0, Math.min(each * PART - partShift, length))));
  // The box ends within the first screen, which then holds the cursor.
  lines.style.maxHeight = `${Math.max(innerHeight - (lines.getBoundingClientRect().top + scrollY) - 12, 240)}px`;
  const room = Math.max(lines.offsetWidth - 40, 200);
  const layout = `${part} ${room} ${version}`;
  if (layout !== drawnAs) {
    const [near, roomy] = [bands, reserved].map((some) => some.filter((band) => band.start < to && band.end > from));
    const more = (text, at) => html("button", { type: "button", onclick: () => moveTo(at) }, text);
    const before = from > 0 && more(`Earlier ${data.unit}s`, from - 1);
    const after = to < length && more(`Later ${data.unit}s`, to);
    lines.replaceChildren(html("div", {}, before, wrap(from, to, roomy, room).map((line) => drawLine(line, near, roomy, room)), after));
    drawnAs = layout;
  }
  lines.querySelector(".cursor")?.classList.remove("cursor");
  const token = lines.querySelector(`[data-at="${characterStart(cursor)}"]`);
  token?.classList.add("cursor");
  if (token && cursor !== followed) {
    const [box, place] = [lines, token].map((each) => each.getBoundingClientRect());
    const top = token.parentElement.getBoundingClientRect().top;
    if (top < box.top || place.bottom > box.bottom) lines.scrollTop += place.bottom - box.top - 0.7 * box.height;
  }
  followed = cursor;
}

function moveTo(at) {
  pause();
  setStep(stepOf(at));
}

function onLinesKey(event) {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by) return;
  event.preventDefault();
  moveBy(by);
}

summary.append(drawVerdict(data));
if (data.fault !== null) summary.append(drawExcerpt());
