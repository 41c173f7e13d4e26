"use strict";

const content = JSON.parse(document.getElementById("content").textContent);
const data = content.data;
const summary = document.getElementById("summary");
const view = document.getElementById("view");
const slider = document.getElementById("step");
const [backButton, playButton, forwardButton] = document.querySelectorAll("#controls button");
const ruler = document.createElement("canvas").getContext("2d");
const PLAY_INTERVAL = 400; // milliseconds
let timer = null;
let pressing = false;

function fillElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

function html(tag, attributes, ...children) {
  return fillElement(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fillElement(element, attributes, children);
}

function textWidth(text, font, family = "system-ui, sans-serif") {
  ruler.font = `${font} ${family}`;
  return ruler.measureText(text).width;
}

function drawVerdict({ status, notes }) {
  return html(
    "p",
    { class: "verdict" },
    html("strong", { class: `status ${status}` }, status),
    notes.map((note) => [" ", html("span", {}, note)]),
  );
}

// Without `autocomplete`, Back restores the menu's choice, but not the sentence that is drawn.
function sentenceMenu(texts, choose) {
  const onchange = (event) => {
    pause();
    choose(event.target.selectedIndex);
  };
  return html(
    "select",
    { id: "menu", "aria-label": "Sentence", autocomplete: "off", onchange },
    texts.map((text, index) => html("option", {}, `${index + 1}. ${[...text].slice(0, 80).join("")}`)),
  );
}

// The place of each element among its siblings, from the view down.
function pathTo(element) {
  const path = [];
  for (; view.contains(element.parentElement); element = element.parentElement) {
    path.unshift([...element.parentElement.children].indexOf(element));
  }
  return path;
}

function setStep(step) {
  const focused = document.activeElement;
  const path = pathTo(focused);
  slider.value = step;
  const caption = draw(slider.valueAsNumber);
  document.getElementById("caption").textContent =
    typeof caption === "string" ? caption : `step ${slider.value} of ${slider.max}`;
  backButton.ariaDisabled = slider.value === slider.min;
  forwardButton.ariaDisabled = atEnd();
  if (!focused.isConnected && document.activeElement === document.body) {
    path.reduce((parent, index) => parent?.children[index], view)?.focus({ preventScroll: true });
  }
}

function setSteps(count, step = count - 1) {
  slider.max = count - 1;
  document.getElementById("controls").hidden = count < 2;
  setStep(step);
}

function redraw() {
  setStep(slider.valueAsNumber);
}

function atEnd() {
  return slider.value === slider.max;
}

function pause() {
  clearInterval(timer);
  timer = null;
  playButton.textContent = "Play";
}

function play() {
  if (atEnd()) setStep(0);
  playButton.textContent = "Pause";
  timer = setInterval(() => {
    // A click is lost if its element is replaced between press and release.
    if (!pressing) setStep(slider.valueAsNumber + 1);
    if (atEnd()) pause();
  }, PLAY_INTERVAL);
}

function moveBy(steps) {
  pause();
  setStep(slider.valueAsNumber + steps);
}

function openPage() {
  playButton.addEventListener("click", () => (timer === null ? play() : pause()));
  backButton.addEventListener("click", () => moveBy(-1));
  forwardButton.addEventListener("click", () => moveBy(1));
  slider.addEventListener("input", () => moveBy(0));
  view.addEventListener("pointerdown", (event) => (pressing = event.button === 0));
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (pressing = false));
  addEventListener("resize", redraw);
  setSteps(content.steps, content.start);
}
