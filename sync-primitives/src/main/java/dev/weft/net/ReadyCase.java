package dev.weft.net;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitNode;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The select case that is chosen when a socket is ready in one direction. It takes nothing from the socket. */
final class ReadyCase implements Selectable {
    // The transport cannot be asked under a guard, so it is asked in mayBeReady, with which every round of a select
    // begins. If a signal comes between that and the park, the case lends a deadline that has passed, and the select
    // begins another round.
    private final Endpoint<?> endpoint;
    private final Direction direction;
    private final Operation operation;
    private final Lane lane;
    private boolean ready;
    private int seen;

    ReadyCase(Endpoint<?> endpoint, Direction direction, Operation operation) {
        this.endpoint = endpoint;
        this.direction = direction;
        this.operation = operation;
        lane = endpoint.lane(direction);
    }

    @Override
    public Guard guard() {
        return endpoint.guard();
    }

    @Override
    public Operation operation() {
        return operation;
    }

    @Override
    public boolean mayBeReady() {
        seen = lane.signals();
        ready = endpoint.hasEnded(direction);
        if (ready || !lane.tryTake()) return ready;
        try {
            Transport transport = endpoint.transport();
            ready = transport.isReady(direction);
            if (!ready) transport.watch(direction);
        } catch (IOException _) {
            ready = true; // the operation itself will fail in the same way
        } finally {
            lane.release(ready);
        }
        return ready;
    }

    @Override
    public @Nullable Outcome tryNow(WaitNode node) {
        return ready ? Outcome.WOKEN : null;
    }

    @Override
    public void enqueue(WaitNode node) {
        lane.watchers.add(node);
    }

    @Override
    public void withdraw(WaitNode node) {
        lane.watchers.remove(node);
    }

    @Override
    public long deadline(SchedulerClock clock) {
        return lane.signals() == seen ? SchedulerClock.NEVER : SchedulerClock.PAST;
    }
}
