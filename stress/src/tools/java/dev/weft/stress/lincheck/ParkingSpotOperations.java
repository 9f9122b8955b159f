package dev.weft.stress.lincheck;

import dev.weft.futex.ParkingSpot;
import dev.weft.futex.WaitResult;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;

/**
 * A ParkingSpot. A wait's comparison is linearizable with the stores, the wakes add up to the woken waits, and a counter
 * behind a lock made of untimed waits neither miscounts nor hangs.
 */
public class ParkingSpotOperations {
    private static final VarHandle WORD = ValueLayout.JAVA_INT.varHandle();
    private static final long FLAG = 0;
    private static final long LOCK = Integer.BYTES;

    private final MemorySegment memory = MemorySegment.ofArray(new int[2]);
    private final ParkingSpot spot = ParkingSpot.over(memory);
    private final AtomicInteger unmatchedWakes = new AtomicInteger();
    private int counter;

    @Operation
    public void store(boolean flag) {
        WORD.setVolatile(memory, FLAG, flag ? 1 : 0);
    }

    @Operation
    public boolean waitMatches(boolean flag) {
        return note(spot.wait32Within(FLAG, flag ? 1 : 0, Linearizability.MOMENT)) != WaitResult.MISMATCH;
    }

    @Operation
    public void wake() {
        unmatchedWakes.addAndGet(spot.wake(FLAG, 1));
    }

    @Operation
    public int increment() {
        while ((int) WORD.getAndSet(memory, LOCK, 1) != 0) note(spot.wait32(LOCK, 1));
        int seen = counter;
        LockSupport.parkNanos(1);
        counter = seen + 1;
        WORD.setVolatile(memory, LOCK, 0);
        unmatchedWakes.addAndGet(spot.wake(LOCK, 1));
        return seen;
    }

    private WaitResult note(WaitResult result) {
        if (result == WaitResult.WOKEN) unmatchedWakes.decrementAndGet();
        return result;
    }

    @Validate
    public void eachWakeEndedOneWait() {
        if (unmatchedWakes.get() != 0) throw new IllegalStateException(unmatchedWakes + " wakes are unmatched");
    }

    /** The specification. */
    public static class Sequential {
        private boolean word;
        private int counter;

        public void store(boolean flag) {
            word = flag;
        }

        public boolean waitMatches(boolean flag) {
            return word == flag;
        }

        public void wake() {}

        public int increment() {
            return counter++;
        }
    }
}
