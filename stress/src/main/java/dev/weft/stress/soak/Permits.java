package dev.weft.stress.soak;

import dev.weft.stress.soak.Worker.Form;
import dev.weft.sync.Semaphore;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** A Semaphore never lends more than its total, and gets it all back. */
final class Permits implements Exercise {
    private final int total;
    private final int workers;
    private final Semaphore semaphore;
    private final Occupancy occupancy;

    Permits(SplittableRandom random) {
        total = random.nextInt(1, 9);
        workers = random.nextInt(2, 9);
        semaphore = new Semaphore(total);
        occupancy = new Occupancy(total);
    }

    @Override
    public List<Role> roles() {
        return Collections.nCopies(workers, this::step);
    }

    private boolean step(Worker worker) {
        int wanted = 1 + worker.random.nextInt(worker.random.nextInt(total) + 1);
        Form form = worker.form();
        if (form == Form.UNTIMED) semaphore.acquire(wanted);
        boolean granted = switch (form) {
            case UNTIMED -> true;
            case TIMED -> semaphore.acquireWithin(wanted, worker.timeout());
            case TRY -> semaphore.tryAcquire(wanted);
        };
        if (worker.count(form, granted)) {
            try {
                occupancy.visit(worker, wanted);
            } finally {
                semaphore.release(wanted);
                worker.count();
            }
        }
        return worker.hasTime();
    }

    @Override
    public void audit() {
        Exercise.check(semaphore.tryAcquire(total), "a permit was lost");
        Exercise.check(!semaphore.tryAcquire(1), "a permit was made up");
    }
}
