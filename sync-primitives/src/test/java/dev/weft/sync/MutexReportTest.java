package dev.weft.sync;

import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.testing.Runs.deadlockReport;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import org.junit.jupiter.api.Test;

/** A report names a mutex's holder, however that came by it. */
class MutexReportTest {
    private final Mutex mutex = new Mutex().named("m");

    @OnEveryBackend
    void afterLock(Backend backend) {
        String report = deadlockReport(backend, () -> {
            go("taker", mutex::lock).join();
            mutex.lock();
        });
        assertThat(report).contains("held by \"taker\"").doesNotContain("not reentrant");
    }

    @OnEveryBackend
    void afterTryLock(Backend backend) {
        String report = deadlockReport(backend, () -> {
            assertThat(mutex.tryLock()).isTrue();
            mutex.lock();
        });
        assertThat(report).contains("held by \"main\"", "not reentrant");
    }

    @OnEveryBackend
    void afterAWait(Backend backend) {
        String report = deadlockReport(backend, () -> {
            Task waiter = queueBehindMain();
            mutex.unlock();
            waiter.join();
            mutex.lock();
        });
        assertThat(report).contains("held by \"waiter\"");
    }

    @OnCarrierBackends
    void afterAHandOff(Backend backend) {
        String report = deadlockReport(backend, () -> {
            queueBehindMain();
            do {
                yieldNow();
                mutex.unlock();
            } while (mutex.tryLock());
            mutex.lock();
        });
        assertThat(report).contains("held by \"waiter\"");
    }

    @Test
    void aMutexShowsItsNameAndCanBeShared() {
        assertThat(mutex).hasToString("Mutex \"m\"");
        assertThat(mutex.guard().isShared()).isFalse();
        assertThat(mutex.shared().guard().isShared()).isTrue();
    }

    private Task queueBehindMain() {
        mutex.lock();
        Task waiter = go("waiter", mutex::lock);
        awaitParked(waiter);
        return waiter;
    }
}
