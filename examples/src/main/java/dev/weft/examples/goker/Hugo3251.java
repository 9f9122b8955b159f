package dev.weft.examples.goker;

import static dev.weft.Weft.sleep;
import static java.time.Duration.ofNanos;

import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import dev.weft.sync.WaitGroup;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Locking a key waits with the table of locks held, and unlocking a key has to read that table. */
final class Hugo3251 extends Kernel {
    private static final String URL = "url";

    private final RWMutex table = new RWMutex().named("table");
    private final Map<String, Mutex> locks = new HashMap<>();

    @Override
    void main() {
        for (int batch = 0; batch < 2; batch++) {
            var workers = new WaitGroup().named("workers");
            for (int worker = 0; worker < 50; worker++) workers.go(this::work);
            workers.await();
        }
    }

    private void work() {
        for (int round = 0; round < 10; round++) {
            lock(URL);
            unlock(URL);
            sleep(ofNanos(300));
        }
    }

    private void lock(String key) {
        Mutex lock;
        try (var _ = table.holdWrite()) {
            lock = locks.computeIfAbsent(key, name -> new Mutex().named(name));
            if (!fixed) lock.lock();
        }
        if (fixed) lock.lock();
    }

    private void unlock(String key) {
        try (var _ = table.holdRead()) {
            Objects.requireNonNull(locks.get(key)).unlock();
        }
    }
}
