package dev.weft.test;

import dev.weft.Task;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One line of a story: what a task did between getting the carrier and leaving it, or a move of the clock. */
final class Turn {
    // Words are made only when the story is told, since a long run drops most of its turns.
    private static final int FIRST_CALLS = 4;
    private static final int LAST_CALLS = 4;
    private static final Operation TOLD = Operation.immediate("told");

    /**
     * An operation, with a Throwable as the cheapest record of its stack, and the task that it started. With a phrase,
     * it is told in those words, as is something that the network did.
     */
    record Call(
            Operation operation,
            @Nullable Guard guard,
            @Nullable Throwable site,
            @Nullable Task started,
            @Nullable String phrase) {
        Call(Operation operation, @Nullable Guard guard, @Nullable Throwable site, @Nullable Task started) {
            this(operation, guard, site, started, null);
        }

        boolean is(String name) {
            return operation.name().equals(name);
        }

        String at() {
            return site == null ? "" : Words.at(site.getStackTrace());
        }
    }

    final long number;

    /** Whether it ran ahead of a task that had been runnable for longer. */
    boolean outOfOrder;

    private final @Nullable Task task;
    private final List<Call> first = new ArrayList<>();
    private final List<Call> last = new ArrayList<>();
    private long callsLeftOut;
    private @Nullable Outcome wokenBy;
    private @Nullable Supplier<String> closing;
    private boolean finished;
    private @Nullable String firstMark;
    private @Nullable String mark;

    Turn(long number, @Nullable Task task) {
        this.number = number;
        this.task = task;
    }

    /** A turn outlasts a wait in the JDK, and the end of the body: a group's bookkeeping follows that. */
    boolean goesOnWith(Task other) {
        return other.equals(task) && closing == null;
    }

    void called(Call call) {
        (first.size() < FIRST_CALLS ? first : last).add(call);
        if (last.size() > LAST_CALLS) {
            last.removeFirst();
            callsLeftOut++;
        }
    }

    void told(String phrase) {
        called(new Call(TOLD, null, null, null, phrase));
    }

    /** Past its checkpoint, the operation has already been told as if it had worked. */
    void cancelledIn(Call call, boolean pastCheckpoint) {
        if (pastCheckpoint) forgetEntryTo(call);
        told("gets a CancellationException from " + Words.operation(call.operation(), call.guard()) + call.at());
    }

    private List<Call> newest() {
        return last.isEmpty() ? first : last;
    }

    void started(Task child) {
        List<Call> calls = newest();
        if (closing != null || calls.isEmpty()) return;
        Call call = calls.getLast();
        if (!call.is("go") || call.started() != null) return;
        calls.removeLast();
        // WaitGroup.go counts the task first, and that is no call of the user's.
        if (!newest().isEmpty() && newest().getLast().is("add") && isSameLine(newest().getLast(), call))
            newest().removeLast();
        called(new Call(call.operation(), call.guard(), call.site(), child));
    }

    private static boolean isSameLine(Call one, Call other) {
        return one.site() != null && one.at().equals(other.at());
    }

    void woke(Outcome outcome) {
        wokenBy = outcome;
    }

    void waits(Call call) {
        forgetEntryTo(call);
        // With races(), a call that goes on to wait in the JDK was a step of its own.
        String callOfWait = "call " + call.operation().name().replaceFirst(" at .*", "");
        if (!newest().isEmpty() && newest().getLast().is(callOfWait)) newest().removeLast();
        closing = () -> Verbs.waits(call.operation(), call.guard()) + call.at();
    }

    void leaves(Call call) {
        if (call.is("yield")) {
            forgetEntryTo(call);
            closing = () -> "yields" + call.at();
        } else {
            closing = () -> "is about to " + Verbs.toDo(call.operation(), call.guard()) + call.at();
        }
    }

    private void forgetEntryTo(Call call) {
        if (!newest().isEmpty() && newest().getLast().operation().equals(call.operation())) newest().removeLast();
    }

    void ends(@Nullable Throwable thrown) {
        if (thrown == null) finished = true;
        else if (thrown instanceof AssertionError) closing = () -> "fails its assertion" + Symptom.siteOf(thrown);
        else closing = () -> "throws " + thrown.getClass().getSimpleName() + Symptom.siteOf(thrown);
    }

    void timePasses(long nanoTime) {
        closing = () -> "moves to " + Words.time(nanoTime);
    }

    void mark(String why) {
        if (firstMark == null) firstMark = why;
        mark = firstMark.equals(why) ? why : firstMark + ", and then " + why;
    }

    boolean isMarked() {
        return mark != null;
    }

    String subject() {
        return task == null ? "time" : Words.name(task);
    }

    String predicate() {
        var parts = new ArrayList<String>();
        if (outOfOrder) parts.add("runs ahead of its turn");
        if (wokenBy == Outcome.CANCELLED) parts.add("is cancelled in its wait");
        else if (wokenBy == Outcome.TIMED_OUT) parts.add("wakes at its deadline");
        else if (wokenBy != null) parts.add("wakes");
        var calls = new ArrayList<>(first);
        if (callsLeftOut > 0) {
            describe(calls, parts);
            parts.add(task == null ? "..." : "makes " + Words.count(callsLeftOut, "more call"));
            calls.clear();
        }
        calls.addAll(last);
        describe(calls, parts);
        if (finished) parts.add("finishes");
        if (closing != null) parts.add(task == null ? 0 : parts.size(), closing.get());
        return (parts.isEmpty() ? "runs" : String.join(", ", parts)) + (mark == null ? "" : "   <-- " + mark);
    }

    private static void describe(List<Call> calls, List<String> parts) {
        for (int i = 0; i < calls.size(); i++) {
            Call call = calls.get(i);
            Call next = i + 1 < calls.size() ? calls.get(i + 1) : null;
            if (call.phrase() instanceof String phrase) {
                parts.add(phrase);
            } else if (call.started() instanceof Task child) {
                parts.add("starts " + Words.name(child) + call.at());
            } else if (next != null
                    && call.is("lock")
                    && next.is("unlock")
                    && Objects.equals(call.guard(), next.guard())) {
                parts.add("locks and unlocks " + call.guard() + call.at());
                i++;
            } else {
                parts.add(Verbs.does(call.operation(), call.guard()) + call.at());
            }
        }
    }
}
