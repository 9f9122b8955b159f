package dev.weft.stress.soak;

import dev.weft.stress.soak.Worker.Form;
import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** A pool of tokens made of a Mutex and a Cond. A signal that is lost, or spent on a waiter that gave up, hangs it. */
final class Tokens implements Exercise {
    private final Mutex mutex = new Mutex();
    private final Cond returned = new Cond(mutex);
    private final int total;
    private final int workers;
    private final Occupancy occupancy;
    private int free; // under mutex

    Tokens(SplittableRandom random) {
        total = random.nextInt(1, 3);
        workers = random.nextInt(3, 8);
        occupancy = new Occupancy(total);
        free = total;
    }

    @Override
    public List<Role> roles() {
        return Collections.nCopies(workers, this::step);
    }

    private boolean step(Worker worker) {
        if (take(worker)) {
            try {
                occupancy.visit(worker, 1);
            } finally {
                giveBack(worker);
            }
        }
        return worker.hasTime();
    }

    private boolean take(Worker worker) {
        try (var _ = mutex.hold()) {
            worker.count();
            while (free == 0) {
                Form form = worker.form();
                if (form != Form.TIMED) returned.await();
                if (!worker.count(form, form != Form.TIMED || returned.awaitWithin(worker.timeout()))) return false;
            }
            free--;
            return true;
        } finally {
            worker.count();
        }
    }

    private void giveBack(Worker worker) {
        try (var _ = mutex.hold()) {
            free++;
        }
        if (worker.random.nextInt(8) == 0) returned.broadcast();
        else returned.signal();
        worker.tally.add(Tally.Event.OPERATIONS, 3);
    }

    @Override
    public void audit() {
        Exercise.checkEqual(total, free, "tokens in the pool");
        Exercise.check(mutex.tryLock(), "a Cond's mutex is still held after all its holders have left");
    }
}
