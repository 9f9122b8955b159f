// The details of what the pointer is on, or of what the keys have selected. Each drawing works them out afresh.

/** Returns the items of a lane that lie under this x. Marks that the filter picked go before others. */
function itemsAt(task, x) {
  const near = marks => {
    const mark = marks[firstWhere(marks, each => xOf(each.step) >= x - 3)];
    return mark && xOf(mark.step) <= x + 3 ? mark : undefined;
  };
  const span = task.spans[firstWhere(task.spans, each => xOf(each.to) >= x)];
  return [span && xOf(span.from) <= x && span, near(task.failures) ?? near(task.picked.marks) ?? near(task.marks)]
    .filter(Boolean);
}

/** Returns a task, its items, and the place on the canvas to tell of them; or nothing. */
function subjectOfTip(box) {
  if (view.pointer) {
    const x = view.pointer.clientX - box.left, y = view.pointer.clientY - box.top, task = taskAt(y);
    return task && { task, items: itemsAt(task, x), x, y };
  }
  if (!view.selected) return undefined;
  const left = xOf(startOf(view.selected)), y = middleOf(view.rows.get(view.chosen.id));
  const inSight = left <= view.width && xOf(endOf(view.selected)) >= 0 && y >= RULER && y <= view.height;
  return inSight ? { task: view.chosen, items: [view.selected], x: Math.max(left, 0), y } : undefined;
}

/** Returns the wake-up that ended the wait in the tip, if there is one. */
function drawTip() {
  const tip = byId("tip"), box = canvas.getBoundingClientRect(), subject = subjectOfTip(box);
  const text = subject?.items.map(item => describeItem(subject.task, item)).join("\n\n") ?? "";
  // A screen reader speaks each change.
  if (tip.textContent !== text) tip.textContent = text;
  if (text === "") return undefined;
  const x = box.left + subject.x, y = box.top + subject.y;
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${y + 18 + tip.offsetHeight < innerHeight ? y + 18 : y - tip.offsetHeight - 14}px`;
  return wakesByStep.get(subject.items[0].wake);
}

/** Takes a pointer event over the lanes, or null when the pointer has left them. */
function pointAt(event) {
  view.pointer = event;
  if (drawTip() !== view.pointedWake) draw();
}
