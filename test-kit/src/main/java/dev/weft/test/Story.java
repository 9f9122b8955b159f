package dev.weft.test;

import dev.weft.Task;
import dev.weft.internal.sim.Choice;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.test.internal.Strategy;
import dev.weft.test.internal.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A pilot that also tells its run, one line for each turn that a task has on the carrier. */
final class Story extends Pilot {
    // A long run keeps its opening, its first forced switches and its end. Everything here happens on the carrier.
    private static final int OPENING_TURNS = 8;
    private static final int MOST_EARLY_TURNS = 20;
    private static final int CLOSING_TURNS = 12;

    /** Stacks are dear, so the middle of a long run goes without them. */
    private static final int STEPS_WITH_SITES = 2_000;

    private final List<Turn> early = new ArrayList<>();
    private final Deque<Turn> latest = new ArrayDeque<>();
    private @Nullable Turn turn;
    private final long length;
    private long stepsTaken;
    private long turns;
    private boolean switchIsForced;
    private boolean clockIsForced;
    private boolean nextIsChosen;
    private boolean stepIsMinor;
    private boolean isPastCheckpoint;

    /** Takes how many steps the run will have, or zero if that is not known. */
    Story(Token token, Strategy strategy, Steps steps, long length) {
        super(token, strategy, steps);
        this.length = length;
    }

    @Override
    public int choose(Choice choice) {
        int pick = super.choose(choice);
        if (choice.isSplit() && pick > 0 && turn != null) {
            turn.mark("forced split after " + Words.count(pick, "byte") + " of " + choice.count());
        }
        if (choice.kind() == Choice.Kind.CASE) return pick;
        clockIsForced = choice.candidate(pick) == Choice.CLOCK;
        switchIsForced = choice.kind() == Choice.Kind.SWITCH && pick > 0 && !clockIsForced;
        boolean stays = choice.kind() == Choice.Kind.YIELD && choice.candidate(pick) == choice.task();
        if (stays && pick > 0 && turn != null) turn.mark("forced to keep its turn");
        nextIsChosen = pick > 0 && pick < choice.unforced();
        return pick;
    }

    @Override
    public void switchedIn(Task task) {
        if (hasFailed() || (turn != null && turn.goesOnWith(task))) return;
        if (turn != null && switchIsForced) turn.mark("forced switch to " + Words.name(task));
        begin(task).outOfOrder = nextIsChosen;
        switchIsForced = false;
        nextIsChosen = false;
    }

    private Turn begin(@Nullable Task task) {
        if (latest.size() == CLOSING_TURNS) {
            Turn old = latest.removeFirst();
            if (early.size() < (old.isMarked() ? MOST_EARLY_TURNS : OPENING_TURNS)) early.add(old);
        }
        turn = new Turn(++turns, task);
        latest.add(turn);
        return turn;
    }

    @Override
    public void approaching(Task task, Operation operation, @Nullable Object target) {
        super.approaching(task, operation, target);
        isPastCheckpoint = false;
    }

    @Override
    public void refused(Task task, Operation operation, @Nullable Guard guard) {
        if (!hasFailed()) turnOf(task).cancelledIn(call(operation, guard, false), isPastCheckpoint);
        isPastCheckpoint = false;
    }

    @Override
    public void operation(Task task, Operation operation, @Nullable Guard guard) {
        super.operation(task, operation, guard);
        stepsTaken++;
        isPastCheckpoint = true;
        if (!hasFailed() && !stepIsMinor) turnOf(task).called(call(operation, guard, false));
        stepIsMinor = false;
    }

    @Override
    public void nextIsMinor() {
        stepIsMinor = true;
    }

    private Turn.Call call(Operation operation, @Nullable Guard guard, boolean forced) {
        boolean mayBeTold = stepsTaken < STEPS_WITH_SITES
                || stepsTaken > length - STEPS_WITH_SITES
                || (forced && early.size() < MOST_EARLY_TURNS);
        return new Turn.Call(operation, guard, mayBeTold ? new Throwable() : null, null);
    }

    @Override
    public void spawned(Task task, SchedulerWaiter spawner) {
        super.spawned(task, spawner);
        if (!hasFailed() && turn != null) turn.started(task);
    }

    @Override
    public void parking(Task task, Operation operation, @Nullable Guard guard) {
        super.parking(task, operation, guard);
        if (!hasFailed()) turnOf(task).waits(call(operation, guard, false));
    }

    @Override
    public void unparked(Task task, Outcome outcome) {
        if (!hasFailed()) turnOf(task).woke(outcome);
    }

    @Override
    public void leaving(Task task, Operation operation, @Nullable Guard guard) {
        super.leaving(task, operation, guard);
        stepIsMinor = false;
        turnOf(task).leaves(call(operation, guard, switchIsForced));
    }

    @Override
    public void ended(Task task, @Nullable Throwable failure) {
        if (!hasFailed()) turnOf(task).ends(failure);
    }

    @Override
    public void advanced(long nanoTime) {
        Turn passing = begin(null);
        passing.timePasses(nanoTime);
        if (clockIsForced) passing.mark("forced, while tasks can run");
        clockIsForced = false;
    }

    @Override
    public void told(Supplier<String> phrase) {
        if (!hasFailed() && turn != null) turn.told(phrase.get());
    }

    /** A task's turn goes on in a new line after the clock has moved in the middle of it. */
    private Turn turnOf(Task task) {
        return turn != null && turn.goesOnWith(task) ? turn : begin(task);
    }

    /** Returns the lines, each after a line break. */
    String tell() {
        var told = new ArrayList<>(early);
        told.addAll(latest);
        int nameWidth =
                told.stream().mapToInt(each -> each.subject().length()).max().orElse(0);
        String layout = "\n    %" + Long.toString(turns).length() + "s. %-" + Math.clamp(nameWidth, 1, 24) + "s  %s";
        var text = new StringBuilder();
        long last = 0;
        for (Turn each : told) {
            long skipped = each.number - last - 1;
            if (skipped > 0) text.append("\n    ... ").append(Words.count(skipped, "more turn"));
            text.append(String.format(layout, each.number, each.subject(), each.predicate()));
            last = each.number;
        }
        return text.toString();
    }
}
