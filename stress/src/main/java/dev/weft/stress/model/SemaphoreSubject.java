package dev.weft.stress.model;

import dev.weft.sync.Semaphore;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;

/** A Semaphore, with requests that are empty, negative or larger than its total among the rest. */
final class SemaphoreSubject extends Subject<SemaphoreSubject.Op> {
    private static final int TOTAL = 4;

    sealed interface Op {
        int permits();
    }

    record Acquire(int permits) implements Op {}

    record Release(int permits) implements Op {}

    private final Semaphore real = new Semaphore(TOTAL);

    private int free = TOTAL;

    static Arbitrary<Op> operations() {
        Arbitrary<Integer> permits = Arbitraries.of(1, 1, 1, 2, 2, 3, TOTAL, 0, TOTAL + 1, -1);
        return Arbitraries.oneOf(permits.map(Acquire::new), permits.map(Release::new));
    }

    @Override
    Object perform(Op operation, Patience patience) {
        int permits = operation.permits();
        if (operation instanceof Release) return done(() -> real.release(permits));
        return switch (patience) {
            case FOREVER -> done(() -> real.acquire(permits));
            case TRY -> real.tryAcquire(permits);
            default -> real.acquireWithin(permits, patience.timeout());
        };
    }

    @Override
    void predict(Call<Op> call) {
        int permits = call.operation.permits();
        if (permits < 0) {
            end(call, IllegalArgumentException.class);
        } else if (call.operation instanceof Acquire) {
            if (permits <= free && line().isEmpty()) grant(call);
            else block(call);
        } else if (free + permits > TOTAL) {
            end(call, IllegalStateException.class);
        } else {
            free += permits;
            end(call, DONE);
            grantInOrder();
        }
    }

    @Override
    void afterCancel() {
        grantInOrder();
    }

    private List<Call<Op>> line() {
        return parkedIn(acquire -> acquire.permits() <= TOTAL);
    }

    private void grantInOrder() {
        for (Call<Op> call : line()) {
            if (call.operation.permits() > free) return;
            grant(call);
        }
    }

    private void grant(Call<Op> call) {
        free -= call.operation.permits();
        end(call, DONE);
    }
}
