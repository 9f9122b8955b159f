// The trace's data, and what follows from it.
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

// An item is a span or a mark.
const startOf = item => item.from ?? item.step;
const endOf = item => item.to ?? item.step;
const primitivesOf = item => trace.primitives?.[item.text] ?? [];

// Totals end at the stop. What follows is the tracer's own look at the tasks, and their unwinding.
const stopStep = trace.stop ?? lastStep;
const beforeStop = span => trace.times[Math.min(span.to, stopStep)] - trace.times[Math.min(span.from, stopStep)];
const spanAtStop = task => task.spans.findLast(span => span.from < stopStep) ?? task.spans[0];

for (const task of trace.tasks) {
  task.turns = task.spans.filter(span => span.state === "running");
  task.failures = task.marks.filter(mark => mark.failure);
  task.totals = { running: 0, ready: 0, waiting: 0, jdk: 0, turn: 0 };
  for (const span of task.spans) task.totals[span.state] += beforeStop(span);
  for (const span of task.turns) task.totals.turn = Math.max(task.totals.turn, beforeStop(span));
  task.totals.trouble = inCycle.has(task.id) ? 2 : Math.min(task.failures.length, 1);
  if (inCycle.has(task.id)) {
    task.cycleWait = task.spans.findLast(span => span.from < stopStep && ["waiting", "jdk"].includes(span.state));
  }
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

/** Stands in for Map.groupBy, which browsers from before 2024 lack. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
