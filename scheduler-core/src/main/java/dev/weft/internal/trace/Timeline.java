package dev.weft.internal.trace;

import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import dev.weft.spi.Outcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Events sorted into a lane per task. A step is an event's position among them, and the last step is the end. */
final class Timeline {
    private final Map<Long, Lane> lanes = new TreeMap<>();
    private final long[] times;
    private final List<Wake> wakes = new ArrayList<>();
    private final Map<@Nullable Object, Phrase> phrases = new IdentityHashMap<>();
    private int stopStep;

    /** What a task does during a span. */
    enum State {
        RUNNING,
        READY,
        WAITING,
        JDK
    }

    /** Words for what happened, and the primitives that they name. */
    record Phrase(String text, List<String> primitives) {}

    /** A stretch of one lane, all before the stop or all after it. Only a wait has more than a state and two steps. */
    static final class Span {
        final State state;
        int from;
        int to;

        @Nullable
        Phrase waitedFor;

        @Nullable
        Outcome outcome;

        @Nullable
        Wake endedBy;

        Span(State state, int from) {
            this.state = state;
            this.from = from;
        }

        /** Returns how the wait ended, or null. A wait on no primitive is a sleep, whose deadline is no timeout. */
        @Nullable
        String outcomeInWords() {
            if (outcome == null) return null;
            boolean slept = outcome == Outcome.TIMED_OUT
                    && waitedFor != null
                    && waitedFor.primitives().isEmpty();
            return slept ? "elapsed" : Format.word(outcome);
        }
    }

    /** An operation, or a failure. */
    record Mark(int step, Phrase phrase, boolean failure) {}

    /** A spawn or a wake-up, by a task's label, an outsider's, or with none by the scheduler. */
    record Wake(int step, TaskLabel task, @Nullable Object by, boolean spawn) {
        String waker() {
            return by instanceof TaskLabel label ? label.name() : Objects.toString(by, "the scheduler");
        }
    }

    /** One task's spans, which follow each other without a gap, and its marks. */
    static final class Lane {
        final TaskLabel task;
        final List<Span> spans = new ArrayList<>(2);
        final List<Mark> marks = new ArrayList<>(0);
        private @Nullable Span unfinishedWait;
        private @Nullable Wake earlyWake;
        private int lastStep;
        private boolean ended;

        Lane(TaskLabel task) {
            this.task = task;
        }

        private Span enter(State state, int step) {
            if (!spans.isEmpty()) {
                if (spans.getLast().state == state) return spans.getLast();
                spans.getLast().to = step;
            }
            spans.add(new Span(state, step));
            return spans.getLast();
        }

        /** If the task's earlier events were dropped, it has been in this state since before the first step. */
        private void wasAlready(State state) {
            if (!spans.isEmpty()) return;
            Span span = enter(state, 0);
            if (state == State.WAITING) unfinishedWait = span;
        }

        /**
         * Cuts in two the span that crosses the stop. What follows the stop is the tracer's own work and the tasks'
         * unwinding, so neither its time nor its wake-up belongs to the wait that the program was in.
         */
        private void cutAt(int stop) {
            for (int i = spans.size() - 1; i >= 0 && spans.get(i).to > stop; i--) {
                Span whole = spans.get(i);
                if (whole.from >= stop) continue;
                var before = new Span(whole.state, whole.from);
                before.to = stop;
                before.waitedFor = whole.waitedFor;
                whole.from = stop;
                spans.add(i, before);
                return;
            }
        }
    }

    Timeline(List<Event> events, long endTime, List<TaskInfo> tasksAtStop) {
        int end = events.size();
        times = new long[end + 1];
        stopStep = -1;
        for (int step = 0; step < end; step++) {
            Event event = events.get(step);
            times[step] = event.time();
            if (event.task() == null) stopStep = step;
            else apply(event, lane(event.task()), step);
        }
        times[end] = end == 0 ? endTime : Math.max(endTime, times[end - 1]);
        tasksAtStop.forEach(this::complete);
        for (Lane lane : lanes.values()) {
            lane.spans.getLast().to = lane.ended && lane.unfinishedWait == null ? lane.lastStep : end;
            if (stopStep >= 0) lane.cutAt(stopStep);
        }
    }

    /** Gives a task its lane, and its wait a text, if the events that would have done so were dropped. */
    private void complete(TaskInfo task) {
        Lane lane = lane(new TaskLabel(task.id(), task.name()));
        lane.wasAlready(
                switch (task.state()) {
                    case RUNNING -> State.RUNNING;
                    case RUNNABLE -> State.READY;
                    case PARKED -> State.WAITING;
                    case IN_JDK_WAIT -> State.JDK;
                });
        Span first = lane.spans.getFirst();
        if (first == lane.unfinishedWait
                && first.waitedFor == null
                && !task.waits().isEmpty()) {
            String text = task.waits().stream()
                    .map(wait -> wait.operation() + " on " + wait.primitive())
                    .collect(Collectors.joining(" or "));
            first.waitedFor = new Phrase(
                    text, task.waits().stream().map(WaitInfo::primitive).toList());
        }
    }

    private Lane lane(TaskLabel task) {
        return lanes.computeIfAbsent(task.id(), _ -> new Lane(task));
    }

    private void apply(Event event, Lane lane, int step) {
        switch (event.kind()) {
            case SPAWNED -> {
                lane.enter(State.READY, step);
                wake(event, lane, step);
            }
            case RESUMED -> move(lane, State.READY, State.RUNNING, step);
            case OPERATED -> {
                lane.wasAlready(State.RUNNING);
                lane.marks.add(new Mark(step, describe(event), false));
            }
            case PARKED -> park(event, lane, step);
            case WOKEN -> {
                lane.wasAlready(State.WAITING);
                Wake wake = wake(event, lane, step);
                if (lane.unfinishedWait == null) lane.earlyWake = wake;
                else endWait(lane, lane.unfinishedWait, wake, step);
            }
            case UNPARKED -> unpark(event, lane, step);
            case YIELDED -> move(lane, State.RUNNING, State.READY, step);
            case ENTERED_JDK -> move(lane, State.RUNNING, State.JDK, step);
            case LEFT_JDK -> move(lane, State.JDK, State.READY, step);
            case ENDED -> {
                lane.wasAlready(State.RUNNING);
                lane.ended = true;
                if (event.subject() != null) lane.marks.add(new Mark(step, describe(event), true));
            }
            case STOPPED -> throw new IllegalArgumentException("A stop belongs to no task");
        }
        lane.lastStep = step;
    }

    private static void move(Lane lane, State from, State to, int step) {
        lane.wasAlready(from);
        lane.enter(to, step);
    }

    private Wake wake(Event event, Lane woken, int step) {
        var wake = new Wake(step, woken.task, event.subject(), event.kind() == Event.Kind.SPAWNED);
        wakes.add(wake);
        if (wake.by() instanceof TaskLabel waker) {
            Lane lane = lane(waker);
            lane.wasAlready(State.RUNNING);
            lane.lastStep = step;
        }
        return wake;
    }

    private void park(Event event, Lane lane, int step) {
        lane.wasAlready(State.RUNNING);
        Span wait = lane.enter(State.WAITING, step);
        wait.waitedFor = describe(event);
        lane.unfinishedWait = wait;
        if (lane.earlyWake != null) endWait(lane, wait, lane.earlyWake, step);
    }

    private static void endWait(Lane lane, Span wait, Wake wake, int step) {
        wait.endedBy = wake;
        lane.enter(State.READY, step);
    }

    private void unpark(Event event, Lane lane, int step) {
        // A task that nobody had to wake timed out or saw its cancellation; otherwise the wake-up was dropped.
        boolean byItself = event.outcome() == Outcome.TIMED_OUT || event.outcome() == Outcome.CANCELLED;
        lane.wasAlready(byItself ? State.WAITING : State.READY);
        Span wait = lane.unfinishedWait;
        if (wait != null) {
            wait.outcome = event.outcome();
            if (wait.waitedFor == null && event.subject() != null) wait.waitedFor = describe(event);
        }
        lane.unfinishedWait = null;
        lane.earlyWake = null;
        lane.enter(State.RUNNING, step);
    }

    /** Many events share a label, and so its phrase. */
    private Phrase describe(Event event) {
        return phrases.computeIfAbsent(
                event.subject(),
                subject -> new Phrase(
                        String.valueOf(subject),
                        subject instanceof OperationLabel label ? label.primitives() : List.of()));
    }

    /** Returns the lanes in the order of their tasks' ids. */
    Collection<Lane> lanes() {
        return lanes.values();
    }

    List<Wake> wakes() {
        return wakes;
    }

    int lastStep() {
        return times.length - 1;
    }

    /** Returns the step at which the scheduler cancelled its tasks, or -1 if that is not among the events. */
    int stopStep() {
        return stopStep;
    }

    long timeOf(int step) {
        return times[step];
    }
}
