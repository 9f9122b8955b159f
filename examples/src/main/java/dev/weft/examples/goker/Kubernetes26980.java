package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.chan.Signal;
import dev.weft.sync.Cond;
import dev.weft.sync.RWMutex;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;

/** The popper waits for a stop with the lock held, and main gives the stop only after another task has had the lock. */
final class Kubernetes26980 extends Kernel {
    private final Lock listener = new RWMutex().named("listener").writeLock();
    private final Cond notEmpty = new Cond(listener).named("not empty");
    private final List<String> pending = new ArrayList<>();
    private final Signal stop = new Signal().named("stop");
    private final Signal locked = new Signal().named("locked");

    @Override
    void main() {
        add("item");
        go("popper", this::pop);
        go("locker", () -> {
            listener.lock();
            locked.fire();
        });
        locked.await();
        listener.unlock(); // for the locker: locks have no owner
        stop.fire();
    }

    private void add(String item) {
        listener.lock();
        try {
            pending.add(item);
            notEmpty.broadcast();
        } finally {
            listener.unlock();
        }
    }

    private void pop() {
        listener.lock();
        try {
            while (pending.isEmpty()) notEmpty.await();
            if (!fixed) stop.await();
        } finally {
            listener.unlock();
        }
        if (fixed) stop.await();
    }
}
