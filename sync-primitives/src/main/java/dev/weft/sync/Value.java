package dev.weft.sync;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * An atomic reference whose operations a simulation sees, like Go's {@code atomic.Value}. It is absent, which reads as
 * null, until the first store. No method switches, and all work in a cancelled task. Storing a value happens-before
 * every read of it.
 *
 * @param <T> the type of the value
 */
public final class Value<T> {
    private static final Operation LOAD = Operation.immediate("load");
    private static final Operation STORE = Operation.immediate("store");
    private static final Operation SWAP = Operation.immediate("swap");
    private static final Operation COMPARE_AND_SWAP = Operation.immediate("compareAndSwap");

    private final Guard guard = Guard.of("Value");
    private final AtomicReference<@Nullable T> reference = new AtomicReference<>();

    /** Makes an absent value. */
    public Value() {}

    /** Returns the value last stored, or null if there has been none. */
    public @Nullable T load() {
        SchedulerWaiter.checkpoint(LOAD, guard);
        return reference.get();
    }

    /** Stores a value, which must not be null. */
    public void store(T value) {
        beginStoring(STORE, value);
        reference.set(value);
    }

    /** Stores a value, which must not be null, and returns the one before it, or null if there was none. */
    public @Nullable T swap(T value) {
        beginStoring(SWAP, value);
        return reference.getAndSet(value);
    }

    /**
     * Stores a value, which must not be null, if the present one equals {@code expected}. Returns whether it did.
     *
     * @param expected compared by {@code equals}; null to expect that nothing has been stored yet
     */
    public boolean compareAndSwap(@Nullable T expected, T value) {
        beginStoring(COMPARE_AND_SWAP, value);
        while (true) {
            T present = reference.get();
            if (!Objects.equals(expected, present)) return false;
            if (reference.compareAndSet(present, value)) return true;
        }
    }

    private void beginStoring(Operation operation, T value) {
        Objects.requireNonNull(value, "a Value cannot store null, which means absent: store an Optional instead");
        SchedulerWaiter.checkpoint(operation, guard);
    }
}
