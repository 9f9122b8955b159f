// Zoom, filter and keys, and the start of it all.

/** Shows a range of the axis, kept within the trace and a small margin. */
function show(left, right) {
  const first = positionOf(0), length = Math.max(positionOf(lastStep) - first, 1);
  const width = Math.min(Math.max(right - left, view.bySteps ? 4 : 20), length * 1.04);
  view.left = Math.max(first - length * 0.02, Math.min(left, first + length * 1.02 - width));
  view.right = view.left + width;
  draw();
}

const fit = () => show(-Number.MAX_VALUE / 2, Number.MAX_VALUE / 2);

function fitUntilStop() {
  const first = positionOf(0), length = positionOf(stopStep) - first;
  if (length > 0) show(first - length * 0.02, first + length * 1.05);
  else fit();
}

function zoom(factor, x = view.width / 2) {
  const anchor = positionAt(x), width = Math.max((view.right - view.left) / factor, view.bySteps ? 4 : 20);
  show(anchor - width * x / view.width, anchor + width * (1 - x / view.width));
}

const pan = pixels => show(positionAt(pixels), positionAt(view.width + pixels));

/** Keeps the same events in sight. */
function changeAxis() {
  const [from, to] = view.bySteps
    ? [Math.max(0, Math.floor(view.left)), Math.min(lastStep, Math.ceil(view.right))]
    : [firstWhere(trace.times, time => time >= view.left), firstWhere(trace.times, time => time > view.right) - 1];
  view.bySteps = byId("axis").value === "steps";
  const [left, right] = [from, to].map(step => positionOf(Math.max(0, Math.min(step, lastStep))));
  show(left - (right - left) * 0.02, right + (right - left) * 0.02);
}

const FIGURE_WIDTH = 64, NAME_PADDING = 22;
let labelled = { mostLetters: 0, width: 0 };

function resize() {
  // The names get about a third of the width, if they need it.
  const mostLetters = Math.max(16, Math.floor(scroller.clientWidth / 100) * 4);
  if (mostLetters !== labelled.mostLetters) labelled = { mostLetters, width: labelLanes(mostLetters) };
  const figures = byId("order").value === "trouble" ? 0 : FIGURE_WIDTH;
  byId("names").style.width = `${labelled.width + figures + NAME_PADDING}px`;
  view.width = scroller.clientWidth - byId("names").offsetWidth;
  view.height = scroller.clientHeight;
  canvas.width = Math.max(0, view.width) * devicePixelRatio;
  canvas.height = view.height * devicePixelRatio;
  canvas.style.width = `${view.width}px`;
  byId("viewport").style.height = canvas.style.height = `${view.height}px`;
  draw();
}

/** Matches any part of a text, but only whole numbers: "Chan#1" does not find "Chan#10". */
function patternOf(wanted) {
  const literal = wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`${/^\d/.test(wanted) ? "(?<!\\d)" : ""}${literal}${/\d$/.test(wanted) ? "(?!\\d)" : ""}`, "i");
}

function arrangeLanes() {
  const wanted = byId("filter").value.trim(), pattern = patternOf(wanted), order = byId("order").value;
  const matching = trace.texts.map(text => wanted !== "" && pattern.test(oneLine(text)));
  const mentions = item => matching[item.text];
  view.picked = 0;
  for (const task of trace.tasks) {
    // In quotes, as a primitive's name is, so that a filter in quotes finds a whole name.
    task.nameMatches = pattern.test(`"${nameOf(task.id)}"`);
    task.picked = { spans: task.spans.filter(mentions), marks: task.marks.filter(mentions) };
    view.picked += task.picked.marks.length + task.picked.spans.filter(span => span.from !== trace.stop).length;
  }
  view.tasks = trace.tasks
    .filter(task => task.nameMatches || task.picked.spans.length > 0 || task.picked.marks.length > 0)
    .sort((a, b) => b.totals[order] - a.totals[order]);
  view.rows = new Map(view.tasks.map((task, row) => [task.id, row]));
  view.chosen = view.selected = null;
  byId("rows").style.height = `${RULER + (view.tasks.length + 1) * ROW}px`;
  scroller.scrollTop = 0;
  resize();
}

function filterBy(text) {
  byId("filter").value = text;
  arrangeLanes();
}

/** Marks a lane and one of its items, brings them into sight, and shows the details. */
function select(task, item) {
  Object.assign(view, { chosen: task, selected: item, pointer: null });
  const top = view.rows.get(task.id) * ROW;
  scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, top + RULER + 2 * ROW - view.height));
  const left = xOf(startOf(item));
  if (left > view.width || xOf(endOf(item)) < 0) pan(left - view.width / 2);
  else draw();
}

/** Selects what a task was doing at the stop. */
function reveal(id) {
  if (!view.rows.has(id)) filterBy("");
  scroller.focus();
  select(tasksById.get(id), spanAtStop(tasksById.get(id)));
}

/** Returns what the keys step through, in order: all of a lane, or what the filter has picked out of it. */
function itemsOf(task) {
  const { spans, marks } = task.nameMatches ? task : task.picked;
  return [...spans, ...marks].sort((a, b) => startOf(a) - startOf(b));
}

/** Selects what the next or previous lane was doing at the same moment; at first, at the stop. */
function changeLane(by) {
  const task = view.tasks[view.chosen ? view.rows.get(view.chosen.id) + by : Math.floor(scroller.scrollTop / ROW)];
  if (!task) return;
  const moment = view.selected ? Math.max(startOf(view.selected), endOf(view.selected) - 1) : stopStep - 1;
  const items = itemsOf(task);
  select(task, items.findLast(item => startOf(item) <= moment) ?? items[0]);
}

function changeItem(by) {
  if (!view.selected) return changeLane(0);
  const items = itemsOf(view.chosen);
  select(view.chosen, items[items.indexOf(view.selected) + by] ?? view.selected);
}

function deselect() {
  view.chosen = view.selected = view.pointer = null;
  draw();
}

const KEYS = {
  "+": () => zoomAtFocus(2), "=": () => zoomAtFocus(2), "-": () => zoomAtFocus(0.5), "0": fit,
  n: () => changeItem(1), p: () => changeItem(-1), Escape: deselect,
};
const ARROW_KEYS = {
  ArrowLeft: () => pan(-view.width / 5), ArrowRight: () => pan(view.width / 5),
  ArrowUp: () => changeLane(-1), ArrowDown: () => changeLane(1),
};

/** Zooms around the selected item if that begins in sight, and otherwise around the middle. */
function zoomAtFocus(factor) {
  const x = view.selected ? xOf(startOf(view.selected)) : -1;
  zoom(factor, x >= 0 && x <= view.width ? x : undefined);
}

/** The filter keeps every key for itself. A menu keeps the arrows, and so does a panel that they would scroll. */
function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === byId("filter")) return;
  const keepsArrows = event.target.closest?.("select, aside, header");
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()] ?? (keepsArrows ? undefined : ARROW_KEYS[event.key]);
  if (!action) return;
  event.preventDefault();
  action();
}

function listen() {
  byId("filter").oninput = byId("order").onchange = arrangeLanes;
  byId("axis").onchange = changeAxis;
  byId("arrows").onchange = scroller.onscroll = draw;
  byId("zoom-in").onclick = () => zoomAtFocus(2);
  byId("zoom-out").onclick = () => zoomAtFocus(0.5);
  byId("fit").onclick = fit;
  canvas.ondblclick = event => zoom(event.shiftKey ? 0.25 : 4, event.offsetX);
  canvas.onpointermove = pointAt;
  canvas.onpointerleave = () => pointAt(null);

  let draggedFrom = null;
  canvas.onpointerdown = event => draggedFrom = event.clientX;
  window.onpointerup = window.onpointercancel = () => draggedFrom = null;
  window.onpointermove = event => {
    if (draggedFrom === null) return;
    pan(draggedFrom - event.clientX);
    draggedFrom = event.clientX;
  };
  canvas.addEventListener("wheel", event => {
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(-event.deltaY / 200), event.offsetX);
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX);
    else return;
    event.preventDefault();
  }, { passive: false });

  window.onkeydown = pressKey;
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  new ResizeObserver(resize).observe(scroller);
}

function drawHeader() {
  document.title = `${oneLine(trace.scheduler)} \u00b7 Weft trace`;
  byId("headline").textContent = byId("headline").title = headline();
  document.querySelector("header").classList.toggle("trouble", trace.message !== "" || inCycle.size > 0);
  const length = formatTime(trace.times[stopStep] - trace.times[0]);
  byId("facts").textContent = [
    `Scheduler ${oneLine(trace.scheduler)}`, `${trace.backend} backend`, count(trace.tasks.length, "task"),
    `${count(trace.events, "event")} in ${length}${trace.clock === "virtual" ? " of simulated time" : ""}`,
  ].join(" \u00b7 ");
  if (trace.dropped > 0) byId("dropped").textContent = `\u00b7 ${count(trace.dropped, "earlier event")} dropped`;
  byId("message").textContent = trace.message;
  byId("report").hidden = trace.message === "";
}

document.documentElement.style.cssText = `--row: ${ROW}px; --ruler: ${RULER}px`;
view.bySteps = trace.clock === "virtual";
byId("axis").value = view.bySteps ? "steps" : "time";
drawHeader();
drawGraph();
arrangeLanes();
fitUntilStop();
listen();
