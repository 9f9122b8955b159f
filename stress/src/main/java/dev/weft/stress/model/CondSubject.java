package dev.weft.stress.model;

import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;

/** A Cond. A wait that came back without its mutex would show as an IllegalMonitorStateException. */
final class CondSubject extends Subject<CondSubject.Op> {
    enum Op {
        AWAIT,
        SIGNAL,
        BROADCAST
    }

    private final Mutex mutex = new Mutex();
    private final Cond real = new Cond(mutex);

    static Arbitrary<Op> operations() {
        return Programs.<Op>mix()
                .with(8, Arbitraries.just(Op.AWAIT))
                .with(3, Arbitraries.just(Op.SIGNAL))
                .with(1, Arbitraries.just(Op.BROADCAST))
                .build();
    }

    @Override
    Object perform(Op operation, Patience patience) {
        if (operation != Op.AWAIT) return done(operation == Op.SIGNAL ? real::signal : real::broadcast);
        try (var _ = mutex.hold()) {
            return patience == Patience.FOREVER ? done(real::await) : real.awaitWithin(patience.timeout());
        }
    }

    @Override
    void predict(Call<Op> call) {
        if (call.operation == Op.AWAIT) {
            block(call);
            return;
        }
        int woken = call.operation == Op.SIGNAL ? Math.min(1, parked.size()) : parked.size();
        List.copyOf(parked.subList(0, woken)).forEach(waiter -> end(waiter, DONE));
        end(call, DONE);
    }
}
