package dev.weft.stress.model;

import dev.weft.sync.WaitGroup;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;

/** A WaitGroup, used again and again, and sometimes taken below zero. */
final class WaitGroupSubject extends Subject<WaitGroupSubject.Op> {
    sealed interface Op {}

    record Add(int count) implements Op {}

    record Await() implements Op {}

    private final WaitGroup real = new WaitGroup();

    private int count;

    static Arbitrary<Op> operations() {
        return Arbitraries.oneOf(Arbitraries.integers().between(-2, 2).map(Add::new), Arbitraries.just(new Await()));
    }

    @Override
    Object perform(Op operation, Patience patience) {
        if (operation instanceof Add(int added)) return done(added == -1 ? real::done : () -> real.add(added));
        return patience == Patience.FOREVER ? done(real::await) : real.awaitWithin(patience.timeout());
    }

    @Override
    void predict(Call<Op> call) {
        if (call.operation instanceof Add(int added)) end(call, add(added));
        else if (count == 0) end(call, DONE);
        else block(call);
    }

    private Object add(int added) {
        if (count + added < 0) return IllegalStateException.class;
        count += added;
        if (count == 0) List.copyOf(parked).forEach(waiter -> end(waiter, DONE));
        return DONE;
    }
}
