package dev.weft.chan;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;

/** A select case that waits in one queue. */
abstract class QueuedSelectable implements Selectable {
    private final Guard guard;
    private final WaitQueue queue;
    private final Operation operation;

    QueuedSelectable(Guard guard, WaitQueue queue, Operation operation) {
        this.guard = guard;
        this.queue = queue;
        this.operation = operation;
    }

    @Override
    public final Guard guard() {
        return guard;
    }

    @Override
    public final Operation operation() {
        return operation;
    }

    @Override
    public void enqueue(WaitNode node) {
        queue.add(node);
    }

    @Override
    public final void withdraw(WaitNode node) {
        queue.remove(node);
    }
}
