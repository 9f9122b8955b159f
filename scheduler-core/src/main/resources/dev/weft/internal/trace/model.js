// The trace's data, and the words for it. Users' text reaches the page only as text nodes and canvas text.
const FORMAT_VERSION = 1;
const byId = id => document.getElementById(id);
const trace = JSON.parse(byId("trace").textContent);
if (trace.version !== FORMAT_VERSION) {
  byId("headline").textContent = `This page reads version ${FORMAT_VERSION} of the format, not ${trace.version}.`;
  throw new Error(byId("headline").textContent);
}

const lastStep = trace.times.length - 1;
const tasksById = new Map(trace.tasks.map(task => [task.id, task]));
const wakesByStep = new Map(trace.wakes.map(wake => [wake.step, wake]));
const inCycle = new Set(trace.cycles.flat().map(step => step.task));
const durationOf = span => trace.times[span.to] - trace.times[span.from];

// Totals end at the stop. What follows is the tracer's own look at the tasks, and their unwinding.
const stopStep = trace.stop ?? lastStep;
const beforeStop = span => trace.times[Math.min(span.to, stopStep)] - trace.times[Math.min(span.from, stopStep)];

for (const task of trace.tasks) {
  task.turns = task.spans.filter(span => span.state === "running");
  task.failures = task.marks.filter(mark => mark.failure);
  task.totals = { running: 0, ready: 0, waiting: 0, jdk: 0, turn: 0 };
  for (const span of task.spans) task.totals[span.state] += beforeStop(span);
  for (const span of task.turns) task.totals.turn = Math.max(task.totals.turn, beforeStop(span));
  task.totals.trouble = inCycle.has(task.id) ? 2 : Math.min(task.failures.length, 1);
  if (inCycle.has(task.id)) {
    task.cycleWait = task.spans.findLast(span => span.state === "waiting" && span.from <= stopStep);
  }
}

/** Shows line breaks, and characters that would reorder their neighbours, as escapes. */
function oneLine(text) {
  const short = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
  return text.replace(/[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
    c => short[c] ?? "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

const nameOf = id => oneLine(tasksById.get(id)?.name ?? `task#${id}`);
const textOf = item => oneLine(trace.texts[item.text]);
const wakerOf = wake => wake.by === undefined ? textOf(wake) : nameOf(wake.by);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Formats nanoseconds, with enough digits to tell apart values that differ by the resolution. */
function formatTime(nanos, resolution = nanos / 100) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"]].find(([size]) => nanos >= size) ?? [1, "ns"];
  const digits = size === 1 ? 0 : Math.min(9, Math.max(0, Math.ceil(Math.log10(size / resolution) - 1e-9)));
  return `${(nanos / size).toFixed(digits)} ${unit}`;
}

const STATE_WORDS = { running: "running", ready: "ready to run", waiting: "waiting", jdk: "waiting in the JDK" };

function describeSpan(task, span) {
  const lines = [`${nameOf(task.id)}: ${STATE_WORDS[span.state]}${span === task.cycleWait ? " in a cycle" : ""}`];
  if (span.text !== undefined) lines.push(textOf(span));
  const atLeast = trace.dropped > 0 && span.from === 0 ? "at least " : "";
  lines.push(`${atLeast}${formatTime(durationOf(span))}, from ${formatTime(trace.times[span.from])}` +
    ` (steps ${span.from} to ${span.to})`);
  const wake = wakesByStep.get(span.wake ?? (span === task.spans[0] && span.state === "ready" ? span.from : -1));
  const verb = wake?.spawn ? "spawned" : span.outcome;
  if (wake?.task === task.id) lines.push(`${verb ?? "woken"} by ${wakerOf(wake)}`);
  else if (span.outcome) lines.push(span.outcome);
  return lines.join("\n");
}

function describeMark(task, mark) {
  return `${nameOf(task.id)}${mark.failure ? " failed" : ""}: ${textOf(mark)}\n` +
    `at ${formatTime(trace.times[mark.step])} (step ${mark.step})`;
}

function describeTask(task) {
  const lines = Object.entries(STATE_WORDS).map(([state, words]) => `${words}: ${formatTime(task.totals[state])}`);
  const turns = `${count(task.turns.length, "turn")}, the longest ${formatTime(task.totals.turn)}`;
  return [`${nameOf(task.id)} (id ${task.id})`, turns, ...lines].join("\n");
}

function headline() {
  // An assertion's message may begin with a line break, so a failure's gist is all that precedes its stack.
  const lines = trace.message.split(trace.ending === "failure" ? "\n\tat " : "\n", 1)[0];
  const gist = oneLine(lines.slice(0, 300).replace(/\s+/g, " ").trim()).replace(/^(\w+\.)+(?=[A-Z])/, "");
  if (trace.cycles.length > 0) {
    const where = trace.cycles.length === 1 ? "a cycle" : count(trace.cycles.length, "cycle");
    const cycle = inCycle.size === 1 ? "a task waits for itself" : `${inCycle.size} tasks wait for each other in ${where}`;
    if (trace.ending === "deadlock") return `Deadlock: ${cycle}`;
    if (trace.ending !== "failure") return `When the run stopped: ${cycle}`;
  }
  return {
    deadlock: `Deadlock: ${gist.replace(/^all tasks are asleep - deadlock! /, "")}`,
    failure: `Failed: ${gist}`,
    exit: "The JVM exited while the scheduler was running",
    finished: "The run finished",
  }[trace.ending];
}

/** Returns the first index whose item passes a test that, once true, stays true. */
function firstWhere(items, test, low = 0) {
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
