// The words for what the trace holds. Users' text reaches the page only as text nodes and canvas text.

/** Shows line breaks, lone surrogates, and characters that would reorder their neighbours, as escapes. */
function oneLine(text) {
  const short = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
  return text.replace(/[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/gu,
    c => short[c] ?? "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

const nameOf = id => oneLine(tasksById.get(id)?.name ?? `task#${id}`);
const textOf = item => oneLine(trace.texts[item.text]);
const wakerOf = wake => wake.by === undefined ? textOf(wake) : nameOf(wake.by);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Maps each name to at most this many letters: its two ends or, where names share both, the part that differs. */
function shortNames(names, most) {
  const head = Math.floor(most * 0.4), short = new Map();
  const ends = name => {
    const letters = name.length > most ? [...name] : [];
    return letters.length > most ? [...letters.slice(0, head), "\u2026", ...letters.slice(head + 1 - most)].join("") : name;
  };
  for (const [label, alike] of groupBy(new Set(names), ends)) {
    if (alike.length === 1) {
      short.set(alike[0], label);
      continue;
    }
    const spelled = alike.map(name => [...name]);
    let shared = 0;
    while (spelled.every(letters => letters[shared] === spelled[0][shared])) shared++;
    const from = Math.max(0, shared - head);
    spelled.forEach((letters, i) => short.set(alike[i], `\u2026${letters.slice(from, from + most - 2).join("")}\u2026`));
  }
  return short;
}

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
  if (span.from === trace.stop) {
    lines.push("after the stop: not timed, since the tracer's own work falls here");
  } else {
    const atLeast = trace.dropped > 0 && span.from === 0 ? "at least " : "";
    lines.push(`${atLeast}${formatTime(durationOf(span))}, from ${formatTime(trace.times[span.from])}` +
      ` (steps ${span.from} to ${span.to})`);
  }
  const spawn = span === task.spans[0] && wakesByStep.get(span.from);
  if (spawn?.spawn && spawn.task === task.id) lines.push(`spawned by ${wakerOf(spawn)}`);
  if (span.to === trace.stop) lines.push(`still ${STATE_WORDS[span.state]} at the stop`);
  else if (span.outcome || span.wake !== undefined) lines.push(describeOutcome(span));
  return lines.join("\n");
}

function describeOutcome(wait) {
  if (wait.outcome === "elapsed") return "slept its full time";
  // The deadline may be that of a timer which the task waited for, and then nothing has timed out.
  if (wait.outcome === "timed out") return "reached its deadline";
  const wake = wakesByStep.get(wait.wake), by = wake ? ` by ${wakerOf(wake)}` : "";
  const words = wait.outcome === "retry" ? `woken${by} to try again` : `${wait.outcome ?? "woken"}${by}`;
  return wait.to > stopStep ? `${words}, as the tasks unwound` : words;
}

function describeMark(task, mark) {
  return `${nameOf(task.id)}${mark.failure ? " failed" : ""}: ${textOf(mark)}\n` +
    `at ${formatTime(trace.times[mark.step])} (step ${mark.step})`;
}

const describeItem = (task, item) => item.state ? describeSpan(task, item) : describeMark(task, item);

function describeTask(task) {
  const lines = Object.entries(STATE_WORDS).map(([state, words]) => `${words}: ${formatTime(task.totals[state])}`);
  const turns = count(task.turns.filter(turn => turn.from < stopStep).length, "turn");
  return [`${nameOf(task.id)} (id ${task.id})`, `${turns}, the longest ${formatTime(task.totals.turn)}`, ...lines].join("\n");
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
