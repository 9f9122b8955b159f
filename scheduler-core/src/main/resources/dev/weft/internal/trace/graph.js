// The wait-for graph: each short cycle as a ring, then every wait as a line from its tasks to whoever is in their way.
const MOST_RINGS = 3, LONGEST_RING = 12, RING_ROW = 54, RING_LETTERS = 18, MOST_WAITS = 100, MOST_NAMES = 4;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Tasks and primitives alternate clockwise, down the right side and up the left, so that wide names never meet. */
function drawRing(cycle) {
  const width = 440, rows = cycle.length, height = (rows - 1) * RING_ROW + 44;
  const parts = cycle
    .flatMap((step, i) => {
      const wait = trace.waits[step.wait], next = cycle[(i + 1) % rows].task;
      const holds = wait.blockers.some(blocker => blocker.task === next && blocker.holds);
      return [
        { kind: "task", text: nameOf(step.task), task: step.task, edge: "waits for" },
        { kind: "primitive", text: oneLine(wait.primitive), edge: holds ? "held by" : "held up by" }];
    });
  const shortTexts = shortNames(parts.map(part => part.text), RING_LETTERS);
  const nodes = parts
    .map((node, i) => {
      const short = shortTexts.get(node.text);
      const halfWidth = 8 + [...short].length * (node.kind === "task" ? 3.6 : 3.2);
      const side = i >= 1 && i <= rows ? 1 : -1, row = side > 0 ? i - 1 : (2 * rows - i) % (2 * rows);
      const bulge = rows > 2 ? 36 * Math.sin(Math.PI * row / (rows - 1)) : 0;
      return { ...node, short, halfWidth, center: [width / 2 + side * (110 + bulge), 22 + row * RING_ROW] };
    });

  const ring = svg("svg", { viewBox: `0 0 ${width} ${height}`, class: "cycle", role: "img" });
  ring.setAttribute("aria-label", `Cycle: ${[...nodes, nodes[0]].map(node => node.text).join(" \u2192 ")}`);
  nodes.forEach((node, i) => ring.append(...drawEdge(node, nodes[(i + 1) % nodes.length], width / 2, rows === 1)));
  ring.append(...nodes.map(drawNode));
  return ring;
}

/** An arrow with its words. The two arrows of a task that waits for itself pass each other. */
function drawEdge(from, to, middle, twoWay) {
  const [[fromX, fromY], [toX, toY]] = [from.center, to.center];
  const across = fromY === toY, sign = Math.sign(across ? toX - fromX : toY - fromY), shift = twoWay ? -5 * sign : 0;
  const [x1, y1, x2, y2] = across
    ? [fromX + sign * (from.halfWidth + 2), fromY + shift, toX - sign * (to.halfWidth + 4), toY + shift]
    : [fromX, fromY + sign * 13, toX, toY - sign * 15];
  const x = (x1 + x2) / 2 + (across ? 0 : Math.sign(middle - fromX) * 46), y = (y1 + y2) / 2 - (across ? 11 * sign : 0);
  const degrees = Math.atan2(y2 - y1, x2 - x1) * 180 / Math.PI;
  return [
    svg("line", { class: "edge", x1, y1, x2, y2 }),
    svg("path", { class: "head", d: "M3 0L-7 5V-5Z", transform: `translate(${x2} ${y2}) rotate(${degrees})` }),
    svg("text", { class: "caption", x, y }, from.edge)];
}

function drawNode({ kind, text, short, task, halfWidth, center: [x, y] }) {
  const node = svg("g", { class: kind },
    svg("title", {}, text),
    svg("rect", { x: x - halfWidth, y: y - 11, width: 2 * halfWidth, height: 22, rx: kind === "task" ? 11 : 0 }),
    svg("text", { x, y }, short));
  node.addEventListener("click", () => kind === "task" ? reveal(task) : filterBy(text));
  return node;
}

function taskButton(id) {
  const className = inCycle.has(id) ? "task trouble" : "task";
  return element("button", { className, onclick: () => reveal(id) }, nameOf(id));
}

const primitiveButton = text => element("button", { className: "primitive", onclick: () => filterBy(text) }, text);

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
  // A cycle is the cause already, and a wait that merely outlived the run needs no cure.
  const hints = trace.ending === "deadlock" && trace.cycles.length === 0 ? wait.hints : [];
  return element("div", { className: "wait" },
    ...some(waiters, waiter => [taskButton(waiter.task)]),
    " \u2192 ", primitiveButton(oneLine(wait.primitive)),
    wait.blockers.length === 0 ? "" : " ", ...some(wait.blockers, drawBlocker),
    element("small", {}, oneLine(wait.operation), ...where, details),
    ...hints.map(hint => element("small", { className: "hint" }, `Hint: ${oneLine(hint)}`)));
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
