package dev.weft.examples.deadlocks;

import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;

import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.examples.DeadlockExample;
import dev.weft.sync.RWMutex;
import picocli.CommandLine.Command;

/**
 * A waiting writer holds back new readers, even one that is reading already. The cure: under a lock, call nothing that
 * takes it again.
 */
@Command(name = "reread", description = "Deadlock: a second read lock queues behind a waiting writer.")
public final class Reread extends DeadlockExample {
    private static final class Settings {
        final RWMutex lock = new RWMutex().named("settings");
        int port = 80;

        int readPort() {
            try (var _ = lock.holdRead()) {
                return port;
            }
        }

        void writePort(int newPort) {
            try (var _ = lock.holdWrite()) {
                port = newPort;
            }
        }
    }

    @Override
    protected void run(Scheduler.Builder scheduler) {
        scheduler.run(() -> {
            var settings = new Settings();
            Task writer;
            try (var _ = settings.lock.holdRead()) {
                writer = go("writer", () -> settings.writePort(8080));
                awaitQueuedWriter(settings.lock);
                System.out.println("port was " + (fixed ? settings.port : settings.readPort()));
            }
            writer.join();
            System.out.println("port is " + settings.readPort());
        });
    }

    /** Makes the unlucky timing certain: trying to read fails once a writer waits. */
    private static void awaitQueuedWriter(RWMutex lock) {
        while (lock.readLock().tryLock()) {
            lock.readLock().unlock();
            yieldNow();
        }
    }
}
