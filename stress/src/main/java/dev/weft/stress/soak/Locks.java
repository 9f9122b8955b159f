package dev.weft.stress.soak;

import dev.weft.stress.soak.Worker.Form;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/** A Mutex or an RWMutex: a writer is alone inside, and the lock ends up free. */
final class Locks implements Exercise {
    private static final int MOST_WORKERS = 8;

    private final Occupancy occupancy = new Occupancy(MOST_WORKERS);
    private final Lock exclusive;
    private final Lock shared;
    private final int workers;

    Locks(SplittableRandom random) {
        workers = random.nextInt(2, MOST_WORKERS + 1);
        if (random.nextBoolean()) {
            exclusive = new Mutex();
            shared = exclusive;
        } else {
            var both = new RWMutex();
            exclusive = both.writeLock();
            shared = both.readLock();
        }
    }

    @Override
    public List<Role> roles() {
        return Collections.nCopies(workers, this::step);
    }

    private boolean step(Worker worker) throws InterruptedException {
        Lock lock = worker.random.nextInt(4) == 0 ? exclusive : shared;
        Form form = worker.form();
        if (worker.count(form, acquire(worker, form, lock))) {
            try {
                occupancy.visit(worker, lock.equals(exclusive) ? MOST_WORKERS : 1);
            } finally {
                lock.unlock();
                worker.count();
            }
        }
        return worker.hasTime();
    }

    @SuppressWarnings("LockNotBeforeTry") // The caller has the try.
    private static boolean acquire(Worker worker, Form form, Lock lock) throws InterruptedException {
        if (form == Form.TRY) return lock.tryLock();
        if (form == Form.TIMED) return lock.tryLock(worker.timeout().toNanos(), TimeUnit.NANOSECONDS);
        if (worker.random.nextBoolean()) lock.lock();
        else lock.lockInterruptibly();
        return true;
    }

    @Override
    public void audit() {
        Exercise.check(exclusive.tryLock(), "a lock is still held after all its holders have left");
    }
}
