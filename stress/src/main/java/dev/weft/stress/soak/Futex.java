package dev.weft.stress.soak;

import dev.weft.futex.ParkingSpot;
import dev.weft.futex.WaitResult;
import dev.weft.stress.soak.Worker.Form;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/** A lock made of a word and a ParkingSpot. The wakes that were reported equal the waits that ended as woken. */
final class Futex implements Exercise {
    private static final VarHandle WORD = ValueLayout.JAVA_INT.varHandle();
    private static final int FREE = 0;
    private static final int LOCKED = 1;
    private static final int CONTENDED = 2;

    private final MemorySegment words;
    private final ParkingSpot spot;
    private final long address;
    private final int workers;
    private final Occupancy occupancy = new Occupancy(1);
    private final AtomicLong wakes = new AtomicLong();
    private final AtomicLong woken = new AtomicLong();

    Futex(Fixtures fixtures, SplittableRandom random) {
        words = fixtures.words();
        spot = fixtures.spot();
        address = random.nextLong(words.byteSize() / Integer.BYTES) * Integer.BYTES;
        workers = random.nextInt(2, 8);
    }

    @Override
    public List<Role> roles() {
        return Collections.nCopies(workers, this::step);
    }

    private boolean step(Worker worker) {
        if (lock(worker)) {
            try {
                occupancy.visit(worker, 1);
            } finally {
                if (swap(FREE) == CONTENDED) {
                    wakes.addAndGet(spot.wake(address, 1));
                    worker.count();
                }
            }
        }
        return worker.hasTime();
    }

    private boolean lock(Worker worker) {
        if (WORD.compareAndSet(words, address, FREE, LOCKED)) return true;
        while (swap(CONTENDED) != FREE) {
            Form form = worker.form();
            WaitResult result = form == Form.TIMED
                    ? spot.wait32Within(address, CONTENDED, worker.timeout())
                    : spot.wait32(address, CONTENDED);
            if (result == WaitResult.WOKEN) woken.incrementAndGet();
            if (!worker.count(form, result != WaitResult.TIMED_OUT)) return false;
        }
        return true;
    }

    private int swap(int value) {
        return (int) WORD.getAndSet(words, address, value);
    }

    @Override
    public void audit() {
        Exercise.checkEqual(wakes.get(), woken.get(), "waits that ended as woken");
        Exercise.checkEqual(0, spot.wake(address, Integer.MAX_VALUE), "waiters left at the address");
    }
}
