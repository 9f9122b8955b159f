package dev.weft.chan;

import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.support.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** See {@link Pipeline#batches}. */
final class BatchStage<T> extends Stage<List<T>> {
    private final ReceiveChan<? extends T> input;
    private final int most;
    private final long linger;
    private List<T> batch = new ArrayList<>();

    BatchStage(ReceiveChan<? extends T> input, int most, long linger) {
        super("batches");
        this.input = input;
        this.most = most;
        this.linger = linger;
    }

    @Override
    void feed() {
        try {
            for (T first : input) {
                batch.add(first);
                fill();
                if (!offerWhileFilling()) output.send(batch);
                batch = new ArrayList<>();
            }
        } catch (ChannelFailedException e) {
            fail(causeOf(e));
            if (!batch.isEmpty()) output.send(batch);
            batch = List.of();
        }
    }

    /** Adds values until the batch is full, the input is closed, or none is waiting and the linger is over. */
    private void fill() {
        SchedulerClock clock = SchedulerWaiter.current().clock();
        long deadline = clock.deadlineAfter(linger);
        Case.Receive<? extends T> next = input.receiving();
        Case[] cases = {next};
        while (batch.size() < most) {
            long left = deadline == SchedulerClock.NEVER ? Patience.FOREVER : deadline - clock.nanoTime();
            if (Select.selectWithin(Duration.ofNanos(left), cases) == Select.NONE || !next.ok()) return;
            batch.add(next.value());
        }
    }

    /** Returns true once the batch has been received, and false once it can grow no more. */
    private boolean offerWhileFilling() {
        if (batch.size() == most) return false;
        Case.Receive<? extends T> next = input.receiving();
        Case[] cases = {next, output.sending(batch)};
        while (batch.size() < most) {
            if (Select.select(cases) == 1) return true;
            if (!next.ok()) break;
            batch.add(next.value());
        }
        return false;
    }

    @Override
    List<T> held() {
        return batch;
    }
}
