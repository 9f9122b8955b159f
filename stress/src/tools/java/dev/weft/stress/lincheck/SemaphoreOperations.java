package dev.weft.stress.lincheck;

import dev.weft.sync.Semaphore;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;

/** A Semaphore. Only single permits are waited for: a larger waiter holds others back, which no sequence can show. */
@Param(name = "permits", gen = IntGen.class, conf = "1:3")
public class SemaphoreOperations {
    private static final int TOTAL = 3;

    private final Semaphore semaphore = new Semaphore(TOTAL);

    @Operation
    public boolean tryAcquire(@Param(name = "permits") int permits) {
        return semaphore.tryAcquire(permits);
    }

    @Operation
    public boolean acquireOneWithin() {
        return semaphore.acquireWithin(1, Linearizability.MOMENT);
    }

    @Operation
    public void release(@Param(name = "permits") int permits) {
        semaphore.release(permits);
    }

    /** The specification. */
    public static class Sequential {
        private int free = TOTAL;

        public boolean tryAcquire(int permits) {
            if (permits > free) return false;
            free -= permits;
            return true;
        }

        public boolean acquireOneWithin() {
            return tryAcquire(1);
        }

        public void release(int permits) {
            if (free + permits > TOTAL) throw new IllegalStateException();
            free += permits;
        }
    }
}
