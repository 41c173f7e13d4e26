// A parse tree, and what is said about it.

const LEAST_SCALE = 0.85; // which leaves text at 11 px

// Control characters, and white space other than between words, would be invisible as labels.
function visible(text) {
  return /^[^\s\p{Cc}]+( [^\s\p{Cc}]+)*$/u.test(text) ? text : JSON.stringify(text);
}

function isGap(node) {
  return !node.leaf && node.label.length > 1 && node.label.startsWith("?");
}

// Each subtree gets a strip as wide as its label or its children need.
function placeNodes(nodes) {
  const boxes = nodes.map((node) => ({
    own: textWidth(visible(node.label), "600 13px") + 14,
    inner: 0,
    children: [],
  }));
  for (let index = nodes.length - 1; index >= 0; index--) {
    const box = boxes[index];
    box.width = Math.max(box.own, box.inner);
    const parent = boxes[nodes[index].parent];
    if (parent) {
      parent.inner += box.width;
      parent.children.unshift(box);
    }
  }
  nodes.forEach((node, index) => {
    const box = boxes[index];
    const parent = boxes[node.parent] ?? { next: 0, depth: -1 };
    box.depth = parent.depth + 1;
    box.x = parent.next + box.width / 2;
    box.next = parent.next + (box.width - box.inner) / 2;
    parent.next += box.width;
  });
  for (const box of boxes.toReversed()) {
    if (box.children.length) box.x = (box.children[0].x + box.children.at(-1).x) / 2;
  }
  return boxes;
}

// `decorate(node)` gives further attributes for a node, such as its class.
function drawTree(nodes, decorate = () => ({})) {
  const ROW = 36;
  const boxes = placeNodes(nodes);
  const deepest = boxes.reduce((depth, box) => Math.max(depth, box.depth), 0);
  const y = (index) => 16 + ROW * boxes[index].depth;
  const parts = nodes.map((node, index) => {
    const { class: state = "", ...attributes } = decorate(node);
    const misfit = isGap(node) || (node.leaf && isGap(nodes[node.parent]));
    const kind = `node ${node.leaf ? "leaf" : ""} ${misfit ? "gap" : state}`;
    const [x, above] = [boxes[index].x, boxes[node.parent]];
    return svg(
      "g",
      { class: kind, ...attributes },
      above && svg("line", { x1: above.x, y1: y(node.parent) + 6, x2: x, y2: y(index) - 14 }),
      svg("text", { x, y: y(index) }, visible(node.label)),
    );
  });
  const [width, height] = [boxes[0].width + 16, ROW * deepest + 24];
  const style = `max-width:${width}px;min-width:${LEAST_SCALE * width}px`;
  return svg("svg", { class: "tree", viewBox: `-8 0 ${width} ${height}`, style }, parts);
}

function drawOutcome({ status, notes }) {
  return drawVerdict({ status, notes: notes.map((note) => note.replaceAll(" -> ", " → ")) });
}

function treeCaption({ trees, total }, index) {
  if (total === null) return `tree ${index + 1} of ${trees.length}`;
  return `tree ${index + 1} of ${total}; the first ${trees.length} are drawn`;
}

// Scrolls sideways, and leaves the page where it is.
function centreOn(scroller, element) {
  const [outer, inner] = [scroller, element].map((each) => each.getBoundingClientRect());
  scroller.scrollLeft += inner.left + inner.width / 2 - (outer.left + outer.width / 2);
}
