// The page of one result: the slider goes through its trees.

function draw(index) {
  const tree = data.trees[index];
  view.replaceChildren(drawVerdict(data));
  if (tree) view.append(html("div", { class: "panel" }, drawTree(tree)));
  return `tree ${index + 1} of ${data.trees.length}`;
}
