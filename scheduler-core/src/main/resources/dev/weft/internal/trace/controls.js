// Zoom, filter and pointing, and the start of it all.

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

function resize() {
  view.width = scroller.clientWidth - byId("names").offsetWidth;
  view.height = scroller.clientHeight;
  canvas.width = Math.max(0, view.width) * devicePixelRatio;
  canvas.height = view.height * devicePixelRatio;
  canvas.style.width = `${view.width}px`;
  byId("viewport").style.height = canvas.style.height = `${view.height}px`;
  draw();
}

function arrangeLanes() {
  const wanted = byId("filter").value.trim().toLowerCase(), order = byId("order").value;
  const matches = text => oneLine(text).toLowerCase().includes(wanted);
  view.matchingTexts = new Set(wanted === "" ? [] : trace.texts.flatMap((text, i) => matches(text) ? [i] : []));
  const mentions = item => view.matchingTexts.has(item.text);
  for (const task of trace.tasks) task.nameMatches = matches(task.name);
  view.tasks = trace.tasks
    .filter(task => task.nameMatches || task.spans.some(mentions) || task.marks.some(mentions))
    .sort((a, b) => b.totals[order] - a.totals[order]);
  view.rows = new Map(view.tasks.map((task, row) => [task.id, row]));
  byId("rows").style.height = `${RULER + (view.tasks.length + 1) * ROW}px`;
  scroller.scrollTop = 0;
  resize();
}

/** Scrolls to a task's lane, and marks it. */
function reveal(id) {
  if (!view.rows.has(id)) {
    byId("filter").value = "";
    arrangeLanes();
  }
  view.chosen = tasksById.get(id);
  scroller.scrollTop = view.rows.get(id) * ROW - view.height / 2;
  draw();
}

function pointAt(event) {
  const box = canvas.getBoundingClientRect(), x = event.clientX - box.left, task = taskAt(event.clientY - box.top);
  const near = marks => {
    const mark = marks[firstWhere(marks, each => xOf(each.step) >= x - 3)];
    return mark && xOf(mark.step) <= x + 3 ? mark : undefined;
  };
  const mark = task && (near(task.failures) ?? near(task.marks));
  const candidate = task?.spans[firstWhere(task.spans, each => xOf(each.to) >= x)];
  const span = candidate && xOf(candidate.from) <= x ? candidate : undefined;
  const parts = [span && describeSpan(task, span), mark && describeMark(task, mark)].filter(Boolean);
  showTip(parts.join("\n\n"), event, wakesByStep.get(span?.wake));
}

function showTip(text, event, wake) {
  const tip = byId("tip");
  tip.textContent = text;
  tip.hidden = text === "";
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8))}px`;
  const below = event.clientY + 18;
  tip.style.top = `${below + tip.offsetHeight < innerHeight ? below : event.clientY - tip.offsetHeight - 8}px`;
  if (wake === view.pointedWake) return;
  view.pointedWake = wake;
  draw();
}

function listen() {
  byId("filter").oninput = byId("order").onchange = arrangeLanes;
  byId("axis").onchange = changeAxis;
  byId("arrows").onchange = scroller.onscroll = draw;
  byId("zoom-in").onclick = () => zoom(2);
  byId("zoom-out").onclick = () => zoom(0.5);
  byId("fit").onclick = fit;
  canvas.ondblclick = event => zoom(event.shiftKey ? 0.25 : 4, event.offsetX);
  canvas.onpointerleave = event => showTip("", event);

  let draggedFrom = null;
  canvas.onpointerdown = event => draggedFrom = event.clientX;
  canvas.onpointermove = event => draggedFrom === null && pointAt(event);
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

  const keys = {
    "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5), "0": fit,
    ArrowLeft: () => pan(-view.width / 5), ArrowRight: () => pan(view.width / 5),
  };
  window.onkeydown = event => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && !event.target.closest?.("input, select")) keys[event.key]?.();
  };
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
