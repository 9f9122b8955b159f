// The wait-for graph: each short cycle as a ring, then every wait as a line from its tasks to whoever is in their way.
const MOST_RINGS = 3, LONGEST_RING = 8, MOST_WAITS = 100, MOST_NAMES = 4;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Tasks and primitives alternate around an ellipse, and an arrow runs along it from each to the next. */
function drawRing(cycle) {
  const width = 400, radiusX = 142, radiusY = Math.max(58, cycle.length * 25), height = 2 * radiusY + 32;
  const pointAt = turn => [
    width / 2 + radiusX * Math.sin(2 * Math.PI * turn),
    height / 2 - radiusY * Math.cos(2 * Math.PI * turn)];
  const nodes = cycle
    .flatMap(step => [
      { kind: "task", text: nameOf(step.task), task: step.task },
      { kind: "primitive", text: oneLine(trace.waits[step.wait].primitive) }])
    .map((node, i, all) => {
      const letters = [...node.text];
      const short = letters.length > 17 ? `${letters.slice(0, 7).join("")}\u2026${letters.slice(-9).join("")}` : node.text;
      const halfWidth = 7 + [...short].length * (node.kind === "task" ? 3.4 : 2.9);
      return { ...node, short, halfWidth, turn: i / all.length, center: pointAt(i / all.length) };
    });
  const covers = (node, [x, y]) => Math.abs(x - node.center[0]) < node.halfWidth + 3 && Math.abs(y - node.center[1]) < 14;

  const ring = svg("svg", { viewBox: `0 0 ${width} ${height}`, class: "cycle", role: "img" });
  ring.setAttribute("aria-label", `Cycle: ${[...nodes, nodes[0]].map(node => node.text).join(" \u2192 ")}`);
  nodes.forEach((node, i) => {
    const next = nodes[(i + 1) % nodes.length];
    const points = Array.from({ length: 80 }, (_, k) => pointAt(node.turn + k / 80 / nodes.length))
      .filter(point => !covers(node, point) && !covers(next, point));
    if (points.length > 1) ring.append(...drawEdge(points));
  });
  ring.append(...nodes.map(drawNode));
  ["each task waits for a primitive", "that the next task holds up"].forEach((line, i) =>
    ring.append(svg("text", { class: "caption", x: width / 2, y: height / 2 - 8 + 16 * i }, line)));
  return ring;
}

function drawEdge(points) {
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  const degrees = Math.atan2(y - fromY, x - fromX) * 180 / Math.PI;
  return [
    svg("polyline", { class: "edge", points: points.join(" ") }),
    svg("path", { class: "head", d: "M2 0L-8 5V-5Z", transform: `translate(${x} ${y}) rotate(${degrees})` })];
}

function drawNode({ kind, text, short, task, halfWidth, center: [x, y] }) {
  const node = svg("g", { class: kind },
    svg("title", {}, text),
    svg("rect", { x: x - halfWidth, y: y - 11, width: 2 * halfWidth, height: 22, rx: kind === "task" ? 11 : 0 }),
    svg("text", { x, y }, short));
  if (kind === "task") node.addEventListener("click", () => reveal(task));
  return node;
}

function taskButton(id) {
  const className = inCycle.has(id) ? "task trouble" : "task";
  return element("button", { className, onclick: () => reveal(id) }, nameOf(id));
}

/** Joins the first few with commas, and counts the rest. */
function some(items, draw) {
  const parts = items.slice(0, MOST_NAMES).flatMap((item, i) => [i > 0 ? ", " : "", ...draw(item)]);
  return items.length > MOST_NAMES ? [...parts, ` and ${(items.length - MOST_NAMES).toLocaleString("en")} more`] : parts;
}

function drawBlocker(blocker) {
  return [
    blocker.holds ? `${blocker.role} by ` : `behind ${blocker.role} `,
    tasksById.has(blocker.task) ? taskButton(blocker.task) : oneLine(blocker.name),
    blocker.ended ? ", which has ended" : ""];
}

function drawWait(wait, waiters) {
  const sites = [...new Set(waiters.map(waiter => waiter.site).filter(Boolean))];
  const where = sites.length === 0 ? [] : [" at ", ...some(sites, site => [site])];
  const details = wait.details.length === 0 ? "" : ` (${oneLine(wait.details.join(", "))})`;
  return element("div", { className: "wait" },
    ...some(waiters, waiter => [taskButton(waiter.task)]),
    " \u2192 ", element("span", { className: "primitive" }, oneLine(wait.primitive)),
    wait.blockers.length === 0 ? "" : " ", ...some(wait.blockers, drawBlocker),
    element("small", {}, oneLine(wait.operation), ...where, details));
}

function drawList(title, entries) {
  if (entries.length === 0) return [];
  const rest = entries.length - MOST_WAITS;
  return [
    title && element("h2", {}, title),
    ...entries.slice(0, MOST_WAITS).map(([wait, waiters]) => drawWait(wait, waiters)),
    rest > 0 ? element("p", {}, `and ${count(rest, "more wait")}; the filter finds their lanes`) : ""];
}

function drawGraph() {
  const panel = byId("graph");
  const rings = trace.cycles.filter(cycle => cycle.length <= LONGEST_RING).slice(0, MOST_RINGS);
  const cycleWaits = trace.cycles.flat().map(step =>
    [trace.waits[step.wait], trace.waits[step.wait].waiters.filter(waiter => waiter.task === step.task)]);
  const otherWaits = trace.waits
    .map(wait => [wait, wait.waiters.filter(waiter => !inCycle.has(waiter.task))])
    .filter(([, waiters]) => waiters.length > 0);
  panel.append(
    element("h2", {}, trace.cycles.length > 0 ? "Wait-for graph: the cycle" : "Who waited for what when the run stopped"),
    ...rings.map(drawRing),
    ...drawList("", cycleWaits),
    ...drawList(trace.cycles.length > 0 ? "Also waiting" : "", otherWaits));
  panel.hidden = trace.waits.length === 0;
}
