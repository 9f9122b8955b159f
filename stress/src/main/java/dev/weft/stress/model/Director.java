package dev.weft.stress.model;

import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.internal.task.TaskState;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a program one step at a time, in a task. After each step, the calls that the model has ended must end with the
 * same results, and the others must be parked.
 */
final class Director<O> {
    private static final Object CANCELLED = CancellationException.class;
    private static final Duration HANG = Duration.ofSeconds(Long.getLong("weft.stress.patience", 20));
    private static final int YIELDS_BEFORE_SLEEPING = 20;

    private final Subject<O> subject;
    private final Map<Call<O>, Actor> busy = new LinkedHashMap<>();
    private final Deque<Actor> idle = new ArrayDeque<>();

    Director(Subject<O> subject) {
        this.subject = subject;
    }

    void play(List<Step<O>> program) {
        for (Step<O> step : program) {
            switch (step) {
                case Step.Start<O>(O operation, Patience patience) -> start(new Call<>(operation, patience));
                case Step.Cancel<O>(int position, boolean wholeTask) -> {
                    List<Call<O>> parked = subject.parked;
                    if (!parked.isEmpty()) cancel(parked.get(position % parked.size()), wholeTask);
                }
            }
        }
        // A call that was wrongly handed something, and is slow to wake, shows here.
        for (Call<O> call : List.copyOf(subject.parked)) {
            if (call.expected == null) cancel(call, false);
        }
        // A wait that is left for shutdown to abort fails the run.
        while (!subject.parked.isEmpty()) start(new Call<>(subject.release(), Patience.TRY));
    }

    private void start(Call<O> call) {
        Actor actor = idle.isEmpty() ? new Actor() : idle.pop();
        busy.put(call, actor);
        actor.context = Context.background().withCancel();
        actor.inbox.send(call);
        await(call, () -> call.actual != null || (call.patience.waits() && actor.isParkedIn(call)));
        subject.predict(call);
        compare();
    }

    private void cancel(Call<O> call, boolean wholeTask) {
        Actor actor = Objects.requireNonNull(busy.get(call));
        if (wholeTask) actor.task.cancel();
        else actor.context.cancel();
        if (subject.isCancellable(call)) {
            subject.end(call, CANCELLED);
            subject.afterCancel();
        }
        compare();
    }

    private void compare() {
        for (Call<O> call : List.copyOf(busy.keySet())) {
            if (call.expected != null) await(call, () -> call.actual != null);
            Object actual = call.actual;
            if (!Objects.equals(call.expected, actual)) throw mismatch(call);
            if (actual == null) continue;
            Actor actor = Objects.requireNonNull(busy.remove(call));
            if (!actor.task.isCancelled()) idle.push(actor);
        }
    }

    private void await(Call<O> call, BooleanSupplier condition) {
        long start = System.nanoTime();
        for (int looks = 0; !condition.getAsBoolean(); looks++) {
            if (System.nanoTime() - start > HANG.toNanos()) throw mismatch(call);
            if (looks < YIELDS_BEFORE_SLEEPING) Weft.yieldNow();
            else Weft.sleep(Patience.MOMENT.timeout());
        }
    }

    private static AssertionError mismatch(Call<?> call) {
        return new AssertionError(call + ": the model says " + Objects.toString(call.expected, "parked")
                + ", but Weft says " + Objects.toString(call.actual, "parked"));
    }

    /** A task that makes one call after another, so that its waiter and node are reused. */
    private final class Actor {
        final Chan<Call<O>> inbox = Chan.buffered(1);
        volatile Context.Cancellable context = Context.background().withCancel();
        private volatile @Nullable Call<O> begun;
        final Task task = Weft.go(this::serve);

        private void serve() {
            for (Call<O> call : inbox) {
                begun = call;
                call.actual = attempt(call);
            }
        }

        private Object attempt(Call<O> call) {
            try {
                return context.call(() -> subject.perform(call.operation, call.patience));
            } catch (CancellationException | ContextException | InterruptedException _) {
                return CANCELLED;
            } catch (RuntimeException refused) {
                return refused.getClass();
            }
        }

        /** The result is read last: once it is set, the task may be parked on its inbox instead. */
        boolean isParkedIn(Call<O> call) {
            return call.equals(begun) && TaskState.of(task).isParked() && call.actual == null;
        }
    }
}
