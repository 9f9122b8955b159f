// The timeline. Only the lanes in sight are drawn, and at most one shape per pixel of each, whatever the trace's size.
const ROW = 30, BAR = 18, RULER = 24, MOST_ARROWS = 300, MOST_MEASURED = 100;
const canvas = byId("lanes"), scroller = byId("scroller"), pen = canvas.getContext("2d");
const pageStyle = getComputedStyle(document.documentElement);
const colors = {};

/** The canvas has no style sheet, so it asks the page for the colours of the current theme. */
function readColors() {
  for (const name of ["paper", "ink", "faint", "line", "running", "ready", "waiting", "jdk", "trouble", "arrow", "picked"]) {
    colors[name] = pageStyle.getPropertyValue(`--${name}`);
  }
}

const view = {
  bySteps: false,
  left: 0, right: 1, // in steps or nanoseconds
  width: 0, height: 0,
  tasks: [], rows: new Map(), // the lanes that pass the filter, and each one's place by task id
  picked: 0, // how many waits and operations the filter has picked out
  labels: new Map(), // what the column of names shows, by task id
  chosen: null, selected: null, // a task, and one of its items
  pointer: null, // its last event over the lanes
  pointedWake: undefined,
};

const positionOf = step => view.bySteps ? step : trace.times[step];
const xOfPosition = position => (position - view.left) / (view.right - view.left) * view.width;
const positionAt = x => view.left + x / view.width * (view.right - view.left);
const xOf = step => xOfPosition(positionOf(step));
const middleOf = row => RULER + row * ROW + ROW / 2 - scroller.scrollTop;
const taskAt = y => y < RULER ? undefined : view.tasks[Math.floor((y - RULER + scroller.scrollTop) / ROW)];

/** Calls draw for the items in sight, skipping those that would end within a pixel that is drawn already. */
function forEachInSight(items, draw) {
  for (let i = firstWhere(items, item => xOf(endOf(item)) >= 0); i < items.length;) {
    const left = Math.max(xOf(startOf(items[i])), -1);
    if (left > view.width) return;
    const right = Math.max(Math.min(xOf(endOf(items[i])), view.width + 1), left + 1);
    draw(items[i], left, right);
    i = firstWhere(items, item => xOf(endOf(item)) > right, i + 1);
  }
}

function drawLane(task, middle) {
  const drawSpan = (span, left, right) => {
    const stuck = span === task.cycleWait;
    pen.fillStyle = stuck ? colors.trouble : colors[span.state];
    pen.fillRect(left, middle - BAR / 2, right - left, BAR);
    if (span.text !== undefined) drawLabel(span, left, right, middle, stuck ? "#fff" : colors.ink);
  };
  pen.globalAlpha = task.nameMatches ? 1 : 0.3;
  forEachInSight(task.spans, drawSpan);
  // Again on top, or a short turn between two long waits would vanish.
  forEachInSight(task.turns, drawSpan);
  pen.fillStyle = colors.ink;
  forEachInSight(task.marks, (_, x) => pen.fillRect(x, middle + BAR / 2 - 5, 1, 7));
  pen.globalAlpha = 1;
  forEachInSight(task.picked.spans, drawSpan);
  forEachInSight(task.failures, (_, x) => drawFailure(x, middle));
}

/** Drawn over the arrows, since an operation that wakes a task lies just where its arrow begins. */
function drawPickedMarks(task, middle) {
  pen.fillStyle = colors.picked;
  forEachInSight(task.picked.marks, (_, x) => pen.fillRect(Math.round(x) - 1, middle - BAR / 2 - 3, 3, BAR + 6));
}

function drawSelection() {
  if (!view.selected) return;
  const left = Math.max(xOf(startOf(view.selected)), -9), right = Math.min(xOf(endOf(view.selected)), view.width + 9);
  if (right < left) return;
  pen.strokeStyle = colors.ink;
  pen.lineWidth = 2;
  pen.strokeRect(left - 2, middleOf(view.rows.get(view.chosen.id)) - BAR / 2 - 2, right - left + 4, BAR + 4);
}

function drawLabel(span, left, right, middle, color) {
  const room = right - left - 8;
  if (room < 24) return;
  // A narrow bar has more use for the primitive's name than for the operation's.
  const fits = candidate => pen.measureText(candidate).width <= room;
  const text = textOf(span), primitives = oneLine(primitivesOf(span).join(" or ")) || text;
  const shown = [text, primitives, primitives.match(/^[^"]*"([^"]*)"$/)?.[1]].find(each => each && fits(each))
    ?? shortNames([primitives], Math.floor(room / 7)).get(primitives);
  pen.fillStyle = color;
  pen.fillText(shown, left + 4, middle + 0.5, room);
}

function drawFailure(x, middle) {
  pen.fillStyle = colors.trouble;
  pen.beginPath();
  pen.arc(x, middle, 8, 0, 2 * Math.PI);
  pen.fill();
  pen.fillStyle = "#fff";
  pen.fillText("!", x - 2, middle + 0.5);
}

/** A line from the waker's lane to the woken task's. One from outside, or from a hidden lane, is only a stub. */
function drawArrow(wake, width) {
  const x = Math.round(xOf(wake.step)) + 0.5, target = middleOf(view.rows.get(wake.task));
  const known = view.rows.has(wake.by) && wake.by !== wake.task;
  const from = known ? Math.max(-ROW, Math.min(middleOf(view.rows.get(wake.by)), view.height + ROW)) : target - ROW / 2;
  const direction = Math.sign(target - from), tip = Math.max(-ROW, Math.min(target - 3 * direction, view.height + ROW));
  pen.strokeStyle = pen.fillStyle = colors.arrow;
  pen.lineWidth = width;
  pen.setLineDash(wake.spawn ? [2, 3] : []);
  pen.beginPath();
  pen.moveTo(x, from);
  pen.lineTo(x, tip);
  pen.stroke();
  pen.setLineDash([]);
  pen.beginPath();
  if (known) pen.arc(x, from, 2, 0, 2 * Math.PI);
  pen.moveTo(x, tip + direction);
  pen.lineTo(x - 3.5, tip - 6 * direction);
  pen.lineTo(x + 3.5, tip - 6 * direction);
  pen.fill();
}

/** Returns false, and draws none, if there are too many to tell apart. */
function drawArrows(firstRow, endRow) {
  const inSight = id => view.rows.get(id) >= firstRow && view.rows.get(id) < endRow;
  const arrows = [];
  for (let i = firstWhere(trace.wakes, wake => xOf(wake.step) >= 0); i < trace.wakes.length; i++) {
    const wake = trace.wakes[i];
    if (xOf(wake.step) > view.width) break;
    if (inSight(wake.task) && arrows.push(wake) > MOST_ARROWS) return false;
  }
  for (const wake of arrows) drawArrow(wake, 1);
  return true;
}

function drawStop() {
  if (trace.stop === undefined) return;
  const x = Math.max(-1, Math.round(xOf(trace.stop)));
  if (x > view.width) return;
  const bottom = Math.min(middleOf(view.tasks.length), view.height - 10);
  pen.fillStyle = colors.paper;
  pen.globalAlpha = 0.6;
  pen.fillRect(x, RULER, view.width - x, view.height);
  pen.globalAlpha = 1;
  pen.fillStyle = colors.ink;
  pen.fillRect(x, RULER, 1.5, bottom + 8 - RULER);
  const words = { exit: "exit", finished: "end; any tasks left are cancelled" }[trace.ending]
    ?? `${trace.ending}; all tasks are cancelled`;
  const width = pen.measureText(words).width + 10, left = x + width < view.width ? x + 2 : x - width;
  pen.fillStyle = colors.paper;
  pen.fillRect(left, bottom - 8, width, 16);
  pen.fillStyle = colors.ink;
  pen.fillText(words, left + 5, bottom);
}

function drawRuler() {
  const roughly = Math.max(1, (view.right - view.left) / view.width * 90), power = 10 ** Math.floor(Math.log10(roughly));
  const gap = [1, 2, 5, 10].map(factor => factor * power).find(candidate => candidate >= roughly);
  pen.clearRect(0, 0, view.width, RULER);
  const first = Math.max(0, Math.ceil(view.left / gap));
  for (let i = 0; i <= view.width / 90 + 1; i++) {
    const position = (first + i) * gap, x = Math.round(xOfPosition(position));
    pen.fillStyle = colors.line;
    pen.globalCompositeOperation = "destination-over";
    pen.fillRect(x, 4, 1, view.height);
    pen.globalCompositeOperation = "source-over";
    pen.fillStyle = colors.faint;
    pen.fillText(view.bySteps ? `step ${position}` : formatTime(position, gap), x + 4, RULER / 2);
  }
}

/** Gives each lane a label that no other has, and returns how wide the widest is. */
function labelLanes(mostLetters) {
  const short = shortNames(trace.tasks.map(task => nameOf(task.id)), mostLetters);
  for (const [label, alike] of groupBy(trace.tasks, task => short.get(nameOf(task.id)))) {
    for (const task of alike) view.labels.set(task.id, alike.length > 1 ? `${label} #${task.id}` : label);
  }
  pen.font = "600 13px system-ui, sans-serif";
  const longest = [...view.labels.values()].sort((a, b) => b.length - a.length).slice(0, MOST_MEASURED);
  return Math.ceil(Math.max(0, ...longest.map(label => pen.measureText(label).width)));
}

function drawName(task, row) {
  const name = element("div", { title: describeTask(task) }, element("span", { className: "name" }, view.labels.get(task.id)));
  const order = byId("order").value;
  if (order !== "trouble") name.append(element("span", { className: "figure" }, formatTime(task.totals[order])));
  name.classList.toggle("trouble", task.totals.trouble > 0);
  name.classList.toggle("chosen", task === view.chosen);
  name.style.top = `${row * ROW - scroller.scrollTop}px`;
  return name;
}

function draw() {
  if (view.width <= 0) return;
  readColors();
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  const firstRow = Math.floor(scroller.scrollTop / ROW);
  const inSight = view.tasks.slice(firstRow, Math.ceil((scroller.scrollTop + view.height - RULER) / ROW));
  inSight.forEach((task, i) => drawLane(task, middleOf(firstRow + i)));
  const crowded = byId("arrows").checked && !drawArrows(firstRow, firstRow + inSight.length);
  inSight.forEach((task, i) => drawPickedMarks(task, middleOf(firstRow + i)));
  drawStop();
  drawSelection();
  view.pointedWake = drawTip();
  if (view.pointedWake && view.rows.has(view.pointedWake.task)) drawArrow(view.pointedWake, 2.5);
  drawRuler();
  byId("names").replaceChildren(...inSight.map((task, i) => drawName(task, firstRow + i)));

  const [from, to] = [view.left, view.right].map(position => Math.max(0, Math.min(position, positionOf(lastStep))));
  const range = view.bySteps
    ? `steps ${Math.ceil(from)} to ${Math.floor(to)}`
    : [from, to].map(time => formatTime(time, (to - from) / 100)).join(" to ");
  byId("status").textContent = `${view.tasks.length.toLocaleString("en")} of ${count(trace.tasks.length, "task")}, ` +
    range + (view.picked > 0 ? `; ${view.picked.toLocaleString("en")} picked out` : "") +
    (crowded ? "; zoom in to see who woke whom" : "");
}
