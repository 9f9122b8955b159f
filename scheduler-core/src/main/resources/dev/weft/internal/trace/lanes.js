// The timeline. Only the lanes in sight are drawn, and at most one shape per pixel of each, whatever the trace's size.
const ROW = 30, BAR = 18, RULER = 24, MOST_ARROWS = 300;
const canvas = byId("lanes"), scroller = byId("scroller"), pen = canvas.getContext("2d");
const colors = Object.fromEntries(["ink", "faint", "line", "running", "ready", "waiting", "jdk", "trouble", "arrow"]
  .map(name => [name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`)]));

const view = {
  bySteps: false,
  left: 0, right: 1, // in steps or nanoseconds
  width: 0, height: 0,
  tasks: [], rows: new Map(), // the lanes that pass the filter, and each one's place by task id
  matchingTexts: new Set(),
  chosen: null, // a task
  pointedWake: null,
};

const positionOf = step => view.bySteps ? step : trace.times[step];
const xOfPosition = position => (position - view.left) / (view.right - view.left) * view.width;
const positionAt = x => view.left + x / view.width * (view.right - view.left);
const xOf = step => xOfPosition(positionOf(step));
const middleOf = row => RULER + row * ROW + ROW / 2 - scroller.scrollTop;
const taskAt = y => y < RULER ? undefined : view.tasks[Math.floor((y - RULER + scroller.scrollTop) / ROW)];

/** Calls draw for the items in sight, skipping those that would end within a pixel that is drawn already. */
function forEachInSight(items, startOf, endOf, draw) {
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
    pen.globalAlpha = view.matchingTexts.size === 0 || view.matchingTexts.has(span.text) || task.nameMatches ? 1 : 0.3;
    pen.fillStyle = stuck ? colors.trouble : colors[span.state];
    pen.fillRect(left, middle - BAR / 2, right - left, BAR);
    if (span.text !== undefined) drawLabel(textOf(span), left, right, middle, stuck ? "#fff" : colors.ink);
    pen.globalAlpha = 1;
  };
  forEachInSight(task.spans, span => span.from, span => span.to, drawSpan);
  // Again on top, or a short turn between two long waits would vanish.
  forEachInSight(task.turns, span => span.from, span => span.to, drawSpan);
  pen.fillStyle = colors.ink;
  forEachInSight(task.marks, mark => mark.step, mark => mark.step, (_, x) => pen.fillRect(x, middle + BAR / 2 - 5, 1, 7));
  forEachInSight(task.failures, mark => mark.step, mark => mark.step, (_, x) => drawFailure(x, middle));
}

function drawLabel(text, left, right, middle, color) {
  const room = right - left - 8;
  if (room < 24) return;
  // A narrow bar has more use for the primitive's name than for the operation's.
  const fits = candidate => pen.measureText(candidate).width <= room;
  let shown = [text, text.replace(/^.*? on /, ""), text.match(/"(.*)"$/)?.[1]].find(each => each && fits(each));
  shown ??= text.slice(0, Math.floor(room / 7)) + "\u2026";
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
  pen.fillStyle = "#ffffffa0";
  pen.fillRect(x, RULER, view.width - x, view.height);
  pen.fillStyle = colors.ink;
  pen.fillRect(x, RULER, 1.5, bottom + 8 - RULER);
  const words = { exit: "exit", finished: "end; any tasks left are cancelled" }[trace.ending]
    ?? `${trace.ending}; all tasks are cancelled`;
  const width = pen.measureText(words).width + 10, left = x + width < view.width ? x + 2 : x - width;
  pen.fillStyle = "#fff";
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

function drawName(task, row) {
  const name = element("div", { title: describeTask(task) }, nameOf(task.id));
  name.classList.toggle("trouble", task.totals.trouble > 0);
  name.classList.toggle("chosen", task === view.chosen);
  name.style.top = `${row * ROW - scroller.scrollTop}px`;
  return name;
}

function draw() {
  if (view.width <= 0) return;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  const firstRow = Math.floor(scroller.scrollTop / ROW);
  const inSight = view.tasks.slice(firstRow, Math.ceil((scroller.scrollTop + view.height - RULER) / ROW));
  inSight.forEach((task, i) => drawLane(task, middleOf(firstRow + i)));
  const crowded = byId("arrows").checked && !drawArrows(firstRow, firstRow + inSight.length);
  drawStop();
  if (view.pointedWake && view.rows.has(view.pointedWake.task)) drawArrow(view.pointedWake, 2.5);
  drawRuler();
  byId("names").replaceChildren(...inSight.map((task, i) => drawName(task, firstRow + i)));

  const [from, to] = [view.left, view.right].map(position => Math.max(0, Math.min(position, positionOf(lastStep))));
  const range = view.bySteps
    ? `steps ${Math.ceil(from)} to ${Math.floor(to)}`
    : [from, to].map(time => formatTime(time, (to - from) / 100)).join(" to ");
  byId("status").textContent = `${view.tasks.length.toLocaleString("en")} of ${count(trace.tasks.length, "task")}, ` +
    range + (crowded ? "; zoom in to see who woke whom" : "");
}
