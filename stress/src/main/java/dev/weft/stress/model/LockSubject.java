package dev.weft.stress.model;

import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** An RWMutex, or a Mutex, which acts as the write side of one as long as nobody races a woken waiter. */
final class LockSubject extends Subject<LockSubject.Op> {
    enum Side {
        WRITE,
        READ
    }

    sealed interface Op {}

    record Take(Side side, boolean interruptibly) implements Op {}

    record Release(Side side) implements Op {}

    private final Lock writeLock;
    private final Lock readLock;

    private boolean writing;
    private int readers;

    LockSubject(Mutex mutex) {
        writeLock = mutex;
        readLock = mutex;
    }

    LockSubject(RWMutex mutex) {
        writeLock = mutex.writeLock();
        readLock = mutex.readLock();
    }

    static Arbitrary<Op> operations(Side... sides) {
        Arbitrary<Side> side = Arbitraries.of(sides);
        return Arbitraries.oneOf(
                Combinators.combine(side, Arbitraries.of(true, false)).as(Take::new), side.map(Release::new));
    }

    @Override
    @SuppressWarnings("LockNotBeforeTry") // Another step unlocks.
    Object perform(Op operation, Patience patience) throws InterruptedException {
        if (operation instanceof Release(Side side)) return done(lock(side)::unlock);
        var take = (Take) operation;
        Lock lock = lock(take.side());
        if (patience == Patience.TRY) return lock.tryLock();
        if (patience != Patience.FOREVER) return lock.tryLock(patience.timeout().toNanos(), TimeUnit.NANOSECONDS);
        if (take.interruptibly()) lock.lockInterruptibly();
        else lock.lock();
        return DONE;
    }

    private Lock lock(Side side) {
        return side == Side.WRITE ? writeLock : readLock;
    }

    @Override
    void predict(Call<Op> call) {
        if (call.operation instanceof Release(Side side)) end(call, release(side));
        else if (parked.isEmpty() && fits(call)) admit(call);
        else block(call);
    }

    private Object release(Side side) {
        if (side == Side.WRITE ? !writing : readers == 0) return IllegalMonitorStateException.class;
        if (side == Side.READ) {
            readers--;
        } else {
            writing = false;
            parkedIn(take -> ((Take) take).side() == Side.READ).forEach(this::admit);
        }
        admitInOrder();
        return DONE;
    }

    @Override
    void afterCancel() {
        admitInOrder();
    }

    @Override
    boolean isCancellable(Call<Op> call) {
        return call.patience != Patience.FOREVER || ((Take) call.operation).interruptibly();
    }

    @Override
    Op release() {
        return new Release(writing ? Side.WRITE : Side.READ);
    }

    private void admitInOrder() {
        for (Call<Op> call : List.copyOf(parked)) {
            if (!fits(call)) return;
            admit(call);
        }
    }

    private boolean fits(Call<Op> call) {
        return !writing && (readers == 0 || ((Take) call.operation).side() == Side.READ);
    }

    private void admit(Call<Op> call) {
        if (((Take) call.operation).side() == Side.READ) readers++;
        else writing = true;
        end(call, DONE);
    }
}
