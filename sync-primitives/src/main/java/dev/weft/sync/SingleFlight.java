package dev.weft.sync;

import dev.weft.ValueBody;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.TaskOwner;
import dev.weft.support.Failures;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Merges concurrent calls for equal keys into one, and caches nothing. The end of a body happens-before the return of
 * every call that shares its result.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the results
 */
public final class SingleFlight<K, V extends @Nullable Object> {
    // Invariant: a flight leaves the table before it finishes, so a call made after another has returned runs afresh.
    private static final String KIND = "SingleFlight";
    private static final Operation CALL = Operation.cancellable("call");
    private static final Operation FORGET = Operation.immediate("forget");

    private final Guard guard = Guard.of(KIND);
    private final KeyTable<K, Flight<V>> flights = new KeyTable<>(guard);
    private volatile @Nullable String name;

    /** Makes a SingleFlight with no call under way. */
    public SingleFlight() {}

    /** Names this SingleFlight in reports, and returns it. */
    public SingleFlight<K, V> named(String name) {
        guard.name(name);
        this.name = name;
        return this;
    }

    /**
     * Runs {@code body} and returns its result, unless a call for an equal key is under way: then waits for that call
     * and returns its result, or throws its exception, the very same object. Weft suppresses nothing on an
     * exception that was shared in this way, and logs later failures instead. May switch.
     *
     * <p>If the body throws while its caller is cancelled, or with the error of a context that it did not make itself,
     * the oldest waiter runs its own body instead. A body that
     * asks for its own key waits for itself.
     *
     * @throws CancellationException if the caller is cancelled on entry or while it waits; the call goes on without it
     */
    public <X extends Exception> V call(K key, ValueBody<V, X> body) throws X {
        requireKey(key);
        Objects.requireNonNull(body, "SingleFlight.call needs a body that computes the result");
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(CALL, guard);
        while (true) {
            KeyTable.Entry<K, Flight<V>> entry = flights.find(key);
            Flight<V> flight = entry == null ? null : entry.value();
            if (entry == null || flight == null) {
                flight = new Flight<>(caller, name);
                KeyTable.Insertion<K, Flight<V>> insertion = flights.findOrInsert(key, flight);
                if (insertion.found() == null) return run(caller, insertion.entry(), flight, body);
            } else {
                caller.touch(flight.call.guard);
                if (flight.call.runOrWait(caller, CALL)) return run(caller, entry, flight, body);
                if (!flight.abandoned) return flight.result();
            }
        }
    }

    /**
     * Makes later calls for {@code key} start afresh. Those already waiting still get the old call's result. Never
     * switches, and works in a cancelled task.
     */
    public void forget(K key) {
        requireKey(key);
        SchedulerWaiter.checkpoint(FORGET, guard);
        KeyTable.Entry<K, Flight<V>> entry = flights.find(key);
        Flight<V> flight = entry == null ? null : entry.value();
        if (entry != null && flight != null) flights.replace(entry, flight, null);
    }

    /** Returns the SingleFlight as reports show it. */
    @Override
    public String toString() {
        return guard.toString();
    }

    private static void requireKey(Object key) {
        Objects.requireNonNull(key, "the key is null: a SingleFlight needs one to tell its calls apart");
    }

    private <X extends Exception> V run(
            SchedulerWaiter caller, KeyTable.Entry<K, Flight<V>> entry, Flight<V> flight, ValueBody<V, X> body)
            throws X {
        boolean handedOver = false;
        long begunAt = Failures.beginSharedCall();
        try {
            V value = body.call();
            flight.value = value;
            return value;
        } catch (Throwable thrown) {
            if (Failures.isCallersOwn(thrown, begunAt)) {
                handedOver = flight.call.handOver(caller);
                if (!handedOver) flight.abandoned = true;
            } else {
                flight.failure = thrown;
            }
            throw thrown;
        } finally {
            if (!handedOver) {
                flights.replace(entry, flight, null);
                flight.call.finish();
                if (flight.failure != null && flight.call.wasAwaited()) TaskOwner.markShared(flight.failure);
            }
        }
    }

    /** One call. It has a guard of its own, so that a report can name its runner. */
    private static final class Flight<V extends @Nullable Object> {
        final SharedCall call;

        // Written by the runner, and read once the call has finished.
        @Nullable
        V value;

        @Nullable
        Throwable failure;

        boolean abandoned; // its runner was cancelled with nobody to take over: whoever joins late starts again

        Flight(SchedulerWaiter runner, @Nullable String name) {
            call = new SharedCall(KIND, runner);
            if (name != null) call.guard.name(name);
        }

        @SuppressWarnings("NullAway") // The value is null only if the body returned null, so V allows it.
        V result() {
            if (failure == null) return value;
            TaskOwner.markShared(failure);
            throw Failures.<RuntimeException>rethrow(failure);
        }
    }
}
