package dev.weft.chan;

import dev.weft.Task;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** See {@link Pipeline#map}. */
final class MapStage<T, R> extends Stage<R> {
    // Invariant: calls holds, oldest first, every value that was taken and whose result has not been received.
    private final ReceiveChan<T> input;
    private final int most;
    private final Transform<? super T, ? extends R, ?> function;
    private final ArrayDeque<Call> calls = new ArrayDeque<>();
    private volatile boolean aCallThrew;

    MapStage(ReceiveChan<T> input, int most, Transform<? super T, ? extends R, ?> function) {
        super("map");
        this.input = input;
        this.most = most;
        this.function = function;
    }

    @Override
    void feed() {
        Throwable inputFailure = null;
        try {
            try {
                takeAndDeliver();
            } catch (ChannelFailedException e) {
                inputFailure = causeOf(e);
            }
            deliverTheRest();
        } finally {
            stop(calls.stream().map(call -> call.task).filter(Objects::nonNull).toList());
            for (Call call : calls) {
                if (call.failure != null) fail(call.failure);
            }
            if (inputFailure != null) fail(inputFailure);
        }
    }

    /** Returns once the input is closed or a call has thrown. */
    private void takeAndDeliver() {
        Case.Receive<T> next = input.receiving();
        Case.Send<R> delivery = output.sending();
        while (true) {
            Call oldest = calls.peek();
            // A call that is seen to be done has set the flag by now, if it threw.
            boolean done = oldest != null && oldest.task().isDone();
            if (aCallThrew) return;
            next.enable(calls.size() < most);
            if (oldest == null) {
                Select.select(next);
            } else if (!done) {
                Select.select(next, Select.joining(oldest.task()));
            } else {
                delivery.set(Objects.requireNonNull(oldest.result));
                if (Select.select(next, delivery) == 1) calls.remove();
            }
            if (next.won()) {
                if (!next.ok()) return;
                var call = new Call(next.value());
                calls.add(call);
                call.task = StageTask.go("map call", call::run, call::threw);
            }
        }
    }

    /** Stops at the first call that has no result. */
    private void deliverTheRest() {
        for (Call oldest = calls.peek(); oldest != null; oldest = calls.peek()) {
            oldest.task().join();
            if (oldest.failure != null) return;
            if (oldest.result == null) throw new CancellationException("A call of " + output + " was cancelled");
            output.send(oldest.result);
            calls.remove();
        }
    }

    @Override
    List<T> held() {
        return calls.stream().map(call -> call.value).toList();
    }

    /** The result and the failure are read only once the task has ended. */
    private final class Call {
        final T value;

        @Nullable
        Task task;

        @Nullable
        R result;

        @Nullable
        Throwable failure;

        Call(T value) {
            this.value = value;
        }

        Task task() {
            return Objects.requireNonNull(task);
        }

        void run() throws Exception {
            result = Objects.requireNonNull(
                    function.apply(value), "a map's function returned null: return an Optional instead");
        }

        void threw(Throwable thrown) {
            failure = failureIn(thrown);
            aCallThrew = true;
        }
    }
}
