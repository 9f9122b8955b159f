package dev.weft.sync;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Keeps idle objects for reuse, to spare their making. It limits nothing and never waits: for that, use a {@link
 * Semaphore} or a channel. It promises no order, and drops what is put while 1,024 objects are idle. No method switches,
 * and all work in a cancelled task. A put happens-before the get that returns that object.
 *
 * @param <T> the type of the objects
 */
public final class Pool<T> {
    // A fixed bound, and not the collector, decides what is dropped, so that a simulation can be replayed.
    static final int MOST_IDLE = 1024;

    private static final Operation GET = Operation.immediate("get");
    private static final Operation PUT = Operation.immediate("put");

    private final Guard guard = Guard.of("Pool");
    private final ArrayDeque<T> idle = new ArrayDeque<>(); // under guard
    private final Supplier<T> factory;

    /** Makes an empty pool. The factory runs in the caller of {@link #get} with no lock held, and may block. */
    public Pool(Supplier<T> factory) {
        this.factory = Objects.requireNonNull(factory, "a Pool needs a factory to make objects when none is idle");
    }

    /** Takes an idle object out of the pool, as it was left, or else returns a new one from the factory. */
    public T get() {
        SchedulerWaiter.checkpoint(GET, guard);
        guard.lock();
        try {
            T reused = idle.pollLast();
            if (reused != null) return reused;
        } finally {
            guard.unlock();
        }
        return Objects.requireNonNull(factory.get(), "the Pool's factory returned null: it must make an object");
    }

    /** Offers an object, which must not be null, for reuse. The caller must not use it afterwards. */
    public void put(T object) {
        Objects.requireNonNull(object, "a Pool cannot hold null: put only objects that can be used again");
        SchedulerWaiter.checkpoint(PUT, guard);
        guard.lock();
        try {
            if (idle.size() < MOST_IDLE) idle.addLast(object);
        } finally {
            guard.unlock();
        }
    }
}
