// The text, wrapped into lines, with labelled bands over parts of it. Positions count tokens from 0.
// A band is {start, end, label, kind}; bands come outermost first.

const PART = 1200; // tokens drawn at once
const SHORT_BAND = 10; // tokens
const LABEL_PADDING = 12;
const WORD_PADDING = 10;
const cells = data.cells;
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
    breaks.length > 0 && html("span", { class: "faint" }, ` line ${count(breaks.length + 1)}, column ${count(column)}`),
  );
}

function cellWidth(at) {
  return textWidth(shownCell(at) ?? "end", "16px", "monospace") + (overWords ? WORD_PADDING : 0);
}

// Cuts [from, to) into lines. A token is widened where a label that ends with it needs the room.
function wrap(from, to, bands, room) {
  const ending = Map.groupBy(bands, (band) => characterStart(Math.min(band.end, to) - 1));
  const found = [];
  let line = null;
  for (let at = from; at < to; at = characterEnd(at + 1)) {
    const rightEdge = ({ start, edges }) => {
      const needs = (ending.get(at) ?? []).map(
        (band) => edges[Math.max(characterStart(band.start), start) - start] + textWidth(band.label, "12px") + LABEL_PADDING,
      );
      return Math.ceil(Math.max(edges.at(-1) + cellWidth(at), ...needs));
    };
    const isFull = line && cells[at - 1] !== "\\n" && rightEdge(line) > room;
    if (isFull) {
      // A short band moves to the next line whole.
      const begun = bands.filter((band) => band.end > at && band.start > Math.max(line.start, at - SHORT_BAND));
      at = begun.reduce((first, band) => Math.min(first, characterStart(band.start)), at);
      line.end = at;
    }
    if (!line || isFull || cells[at - 1] === "\\n") found.push((line = { start: at, edges: [0] }));
    const edge = rightEdge(line);
    line.end = characterEnd(at + 1);
    while (line.edges.length <= line.end - line.start) line.edges.push(edge);
  }
  return found;
}

function drawLine({ start, end, edges }, bands) {
  const crossing = bands.filter((band) => band.start < end && band.end > start);
  const x = (at) => edges[Math.min(Math.max(at, start), end) - start];
  const skyline = Array(end - start).fill(0);
  // Rules that only pass through are named in the line's heading, or deep texts would be all bands.
  const passes = (band) => band.kind !== "field" && band.start < start && (band.end > end || band.kind === "unfinished");
  const drawn = crossing.filter((band) => !passes(band)).toReversed().map((band) => {
    const [first, past] = [Math.max(characterStart(band.start), start), Math.min(band.end, end)];
    const level = Math.max(...skyline.slice(first - start, past - start));
    skyline.fill(level + 1, first - start, past - start);
    const width = x(past) - x(first);
    const fits = textWidth(band.label, "12px") + LABEL_PADDING <= width;
    const marks = [band.kind, band.start < start && "from-before", band.end > end && "goes-on", band.look];
    return html(
      "span",
      {
        class: `band ${marks.filter(Boolean).join(" ")}`,
        style: `left:${x(first)}px;width:${width - 1}px;--level:${level}`,
        title: `${band.label}: ${placeOf(band.start, band.end)}`,
        onclick: () => moveTo(first),
      },
      fits && band.label,
    );
  });
  const tokens = [];
  for (let at = start; at < end; at = characterEnd(at + 1)) {
    const marks = [at === characterStart(data.fault ?? -1) && "fault", cells[at] === " " && "faint", at > (data.fault ?? Infinity) && "unread"];
    const style = `width:${x(at + 1) - x(at)}px`;
    const attributes = { class: `token ${marks.filter(Boolean).join(" ")}`, "data-at": at, style, onclick: () => moveTo(at) };
    tokens.push(html("span", attributes, shownCell(at) ?? "end"));
  }
  const around = crossing.filter(passes).map((band) => band.label);
  return html(
    "div",
    { class: "line" },
    html("div", { class: "heading faint" }, placeOf(start, start + 1), around.length > 0 && ` · in ${chainOf(around, 3)}`),
    html("div", { class: "tokens", style: `--levels:${Math.max(...skyline)}` }, drawn, tokens),
  );
}

function chainOf(labels, most) {
  return (labels.length > most ? ["…", ...labels.slice(-most)] : labels).join(" › ");
}

let drawnAs = null;
let followed = null;

// Draws the part of the text that holds `cursor`. It is laid out again only if `version` changes.
function showLines(cursor, bands, version) {
  const length = cells.length + (data.fault === cells.length);
  const part = Math.floor(characterStart(Math.max(0, Math.min(cursor, length - 1))) / PART);
  const [from, to] = [part, part + 1].map((each) => characterEnd(Math.min(each * PART, length)));
  const room = Math.max(lines.offsetWidth - 40, 200);
  const layout = `${part} ${room} ${version}`;
  if (layout !== drawnAs) {
    const near = bands.filter((band) => band.start < to && band.end > from);
    const more = (text, at) => html("button", { type: "button", onclick: () => moveTo(at) }, text);
    const before = from > 0 && more(`Earlier ${data.unit}s`, from - 1);
    const after = to < length && more(`Later ${data.unit}s`, to);
    lines.replaceChildren(html("div", {}, before, wrap(from, to, near, room).map((line) => drawLine(line, near)), after));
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
