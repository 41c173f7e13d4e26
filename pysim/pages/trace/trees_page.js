// The page of one result: the slider goes through its trees.

summary.append(drawOutcome(data));

function draw(index) {
  const tree = data.trees[index];
  if (tree) {
    view.replaceChildren(html("div", { class: "panel" }, drawTree(tree)));
    centreOn(view.firstChild, view.querySelector("text"));
  }
  return treeCaption(data, index);
}
