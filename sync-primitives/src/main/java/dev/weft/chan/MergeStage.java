package dev.weft.chan;

import dev.weft.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** See {@link Pipeline#merge}. Each input has a task, since one select over all would cost their number per value. */
final class MergeStage<T> extends Stage<T> {
    private final List<Forwarder> forwarders = new ArrayList<>();
    private final Signal anInputFailed = new Signal().named("an input of merge failed");

    MergeStage(List<? extends ReceiveChan<? extends T>> inputs) {
        super("merge");
        inputs.forEach(input -> forwarders.add(new Forwarder(input)));
    }

    @Override
    void feed() {
        var tasks = new ArrayList<Task>();
        try {
            for (Forwarder each : forwarders) tasks.add(StageTask.go("merge input", each::run, each::threw));
            tasks.forEach(Task::join);
        } finally {
            stop(tasks);
            for (Forwarder each : forwarders) {
                if (each.failure != null) fail(each.failure);
            }
        }
        if (forwarders.stream().anyMatch(each -> each.cancelled)) {
            throw new CancellationException("An input of " + output + " was cancelled");
        }
    }

    @Override
    List<T> held() {
        return forwarders.stream()
                .map(each -> each.inHand)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Its fields are read only once its task has ended. */
    private final class Forwarder {
        private final ReceiveChan<? extends T> input;
        boolean cancelled;

        @Nullable
        T inHand;

        @Nullable
        Throwable failure;

        Forwarder(ReceiveChan<? extends T> input) {
            this.input = input;
        }

        void run() {
            Case.Receive<? extends T> next = input.receiving();
            Case[] cases = {next, anInputFailed.awaiting()};
            while (!anInputFailed.isFired() && Select.select(cases) == 0 && next.ok()) {
                T value = next.value();
                inHand = value;
                output.send(value);
                inHand = null;
            }
        }

        void threw(Throwable thrown) {
            failure = thrown instanceof ChannelFailedException failed ? causeOf(failed) : failureIn(thrown);
            cancelled = failure == null;
            if (!cancelled) anInputFailed.fire();
        }
    }
}
