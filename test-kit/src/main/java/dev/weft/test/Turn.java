package dev.weft.test;

import dev.weft.Task;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One line of a story: what a task did between getting the carrier and leaving it, or a move of the clock. */
final class Turn {
    private static final int FIRST_CALLS = 3;
    private static final int LAST_CALLS = 3;

    /** A Throwable is the cheapest record of a stack, and most are never read. */
    private static final class Call {
        final Operation operation;
        final @Nullable Guard guard;
        final Throwable site = new Throwable();

        @Nullable
        Task started;

        Call(Operation operation, @Nullable Guard guard) {
            this.operation = operation;
            this.guard = guard;
        }

        String at() {
            return Words.at(site.getStackTrace());
        }

        String what() {
            return Words.operation(operation, guard) + at();
        }
    }

    final long number;

    /** Whether it ran ahead of a task that had been runnable for longer. */
    boolean outOfOrder;

    private final @Nullable Task task;
    private final List<Call> calls = new ArrayList<>();
    private long callsLeftOut;
    private @Nullable String opening;
    private @Nullable String closing;
    private @Nullable Call closingCall;
    private @Nullable Throwable failure;
    private @Nullable String mark;

    Turn(long number, @Nullable Task task) {
        this.number = number;
        this.task = task;
    }

    /** A task that left the carrier only for the JDK has not ended its turn. */
    boolean goesOnWith(Task other) {
        return other.equals(task) && closing == null;
    }

    void called(Operation operation, @Nullable Guard guard) {
        if (calls.size() == FIRST_CALLS + LAST_CALLS) {
            calls.remove(FIRST_CALLS);
            callsLeftOut++;
        }
        calls.add(new Call(operation, guard));
    }

    void started(Task child) {
        if (closing == null
                && !calls.isEmpty()
                && calls.getLast().operation.name().equals("go")) {
            if (calls.getLast().started == null) calls.getLast().started = child;
        }
    }

    void woke(Outcome outcome) {
        if (outcome == Outcome.CANCELLED) opening = "is cancelled in its wait";
        else if (outcome == Outcome.TIMED_OUT) opening = "wakes at its deadline";
        else opening = "is woken";
    }

    void waits(Operation operation, @Nullable Guard guard) {
        close("waits in ", operation, guard, true);
    }

    void leaves(Operation operation, @Nullable Guard guard) {
        if (operation.name().equals("yield")) close("gives way in ", operation, guard, true);
        else close("is about to call ", operation, guard, false);
    }

    private void close(String how, Operation operation, @Nullable Guard guard, boolean insideLastCall) {
        if (insideLastCall && !calls.isEmpty() && calls.getLast().operation.equals(operation)) calls.removeLast();
        closing = how;
        closingCall = new Call(operation, guard);
    }

    void ends(@Nullable Throwable thrown) {
        closing = thrown == null ? "finishes" : thrown instanceof AssertionError ? "fails its assertion" : "throws";
        failure = thrown;
    }

    void timePasses(long nanoTime) {
        closing = "moves to " + Words.time(nanoTime);
    }

    void mark(String why) {
        mark = mark == null || mark.equals(why) ? why : "forced to keep its turn, and then " + why;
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
        if (opening != null) parts.add(opening);
        for (int i = 0; i < calls.size(); i++) {
            if (i == FIRST_CALLS && callsLeftOut > 0) parts.add("makes " + Words.count(callsLeftOut, "more call"));
            Call call = calls.get(i);
            if (call.started != null) {
                parts.add("starts " + Words.name(call.started) + call.at());
            } else if (i + 1 < calls.size()
                    && (i + 1 != FIRST_CALLS || callsLeftOut == 0)
                    && isPair(call, calls.get(i + 1))) {
                parts.add("locks and unlocks " + call.guard + call.at());
                i++;
            } else {
                parts.add("calls " + call.what());
            }
        }
        if (closing != null) parts.add(closing + describeClosing());
        return (parts.isEmpty() ? "runs" : String.join(", ", parts)) + (mark == null ? "" : "   <-- " + mark);
    }

    private static boolean isPair(Call first, Call second) {
        return first.guard != null
                && Objects.equals(first.guard, second.guard)
                && first.operation.name().equals("lock")
                && second.operation.name().equals("unlock");
    }

    private String describeClosing() {
        if (closingCall != null) return closingCall.what();
        if (failure == null) return "";
        return (failure instanceof AssertionError
                        ? ""
                        : " " + failure.getClass().getSimpleName())
                + Symptom.siteOf(failure);
    }
}
