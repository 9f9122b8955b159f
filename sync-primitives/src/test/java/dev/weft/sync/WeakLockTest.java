package dev.weft.sync;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.Weft.yieldTo;
import static dev.weft.sync.Actor.joinAll;
import static dev.weft.sync.Actor.outsider;
import static dev.weft.sync.Actor.start;
import static dev.weft.sync.Actor.together;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.testing.Runs.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class WeakLockTest {
    private static Body<RuntimeException> increments(WeakLock lock, int[] count) {
        return () -> {
            for (int i = 0; i < 20_000; i++) {
                try (var _ = lock.hold()) {
                    count[0]++;
                }
            }
        };
    }

    @Everywhere
    void excludes(Stage stage) {
        stage.run(() -> {
            var lock = new WeakLock();
            int[] count = {0};
            together(4, _ -> increments(lock, count));
            assertThat(count[0]).isEqualTo(80_000);
        });
    }

    @OnEveryBackend
    void aSharedOneExcludesTasksAndOutsideThreads(Backend backend) {
        run(backend, () -> {
            var lock = new WeakLock();
            lock.hold().close();
            lock.shared();
            int[] count = {0};
            Body<?> body = increments(lock, count);
            joinAll(outsider(body), start(body), outsider(body), start(body));
            assertThat(count[0]).isEqualTo(80_000);
        });
    }

    @OnCarrierBackends
    void neverSwitchesOnOneCarrier(Backend backend) {
        run(backend, () -> {
            Task other = go(() -> {});
            increments(new WeakLock(), new int[1]).run();
            assertThat(other.isDone()).isFalse();
        });
    }

    @Everywhere
    void aSwitchPointInsideIsMisuseEvenIfItWouldNotPark(Stage stage) {
        stage.run(() -> {
            var lock = new WeakLock().named("table");
            var mutex = new Mutex();
            var group = new WaitGroup();
            try (var _ = lock.hold()) {
                for (Body<?> switchPoint : List.<Body<?>>of(
                        mutex::lock,
                        group::await,
                        Weft::yieldNow,
                        () -> sleep(Duration.ZERO),
                        new WeakLock().shared()::hold)) {
                    assertThatThrownBy(switchPoint::run)
                            .isInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("WeakLock \"table\"");
                }
                assertThat(mutex.tryLock()).isTrue();
                mutex.unlock();
                group.add(1);
                group.done();
            }
            mutex.lock();
        });
    }

    @Everywhere
    void differentLocksNest(Stage stage) {
        stage.run(() -> {
            var inner = new WeakLock();
            int[] count = {0};
            together(4, _ -> () -> {
                try (var _ = new WeakLock().hold()) {
                    increments(inner, count).run();
                    assertThatThrownBy(Weft::yieldNow).isInstanceOf(IllegalStateException.class);
                }
            });
            assertThat(count[0]).isEqualTo(80_000);
        });
    }

    @Everywhere
    void sectionsMayBeLeftInAnyOrder(Stage stage) {
        stage.run(() -> {
            Held outer = new WeakLock().named("outer").hold();
            Held inner = new WeakLock().named("inner").hold();
            outer.close();
            assertThatThrownBy(Weft::yieldNow).hasMessageContaining("WeakLock \"inner\"");
            inner.close();
            yieldNow();
        });
    }

    @Everywhere
    void enteringTwiceOrLeavingWithoutEnteringIsMisuse(Stage stage) {
        stage.run(() -> {
            for (WeakLock lock : List.of(new WeakLock(), new WeakLock().shared())) {
                Held held = lock.hold();
                assertThatThrownBy(lock::hold).isInstanceOf(IllegalStateException.class);
                held.close();
                assertThatThrownBy(held::close).isInstanceOf(IllegalMonitorStateException.class);
                start(() -> lock.hold().close()).join();
            }
        });
    }

    @OnCarrierBackends
    void refusesOtherThreadsAndSchedulersWhileItsCarrierLives(Backend backend) {
        var lock = new WeakLock();
        lock.hold().close();
        run(backend, () -> {
            lock.hold().close();
            assertThat(outsider(lock::hold).thrown()).hasMessageContaining("declare it shared()");
            assertThat(outsider(() -> run(backend, lock::hold)).thrown()).hasMessageContaining("declare it shared()");
            assertThat(outsider(lock::shared).thrown()).hasMessageContaining("where it is made");
            lock.hold().close();
        });
        run(backend, () -> lock.hold().close());
        lock.hold().close();
    }

    @Test
    void aTaskThatBlocksInTheJdkWhileInsideIsCaught() {
        run(Backend.VIRTUAL, () -> {
            var lock = new WeakLock();
            var latch = new CountDownLatch(1);
            var blocker = start(() -> {
                try (var _ = lock.hold()) {
                    latch.await();
                }
            });
            yieldNow();
            assertThatThrownBy(lock::hold).hasMessageContaining("blocked in the JDK");
            latch.countDown();
            blocker.join();
            lock.hold().close();
        });
    }

    @OnCarrierBackends
    void yieldToSwitchesStraightToAWokenTask(Backend backend) {
        run(backend, () -> {
            var log = new Log();
            var gate = new Gate();
            Task woken = go(() -> {
                gate.pass();
                log.add("woken");
            });
            awaitParked(woken);
            Task other = go(() -> log.add("other"));
            gate.open();
            log.add("waker");
            yieldTo(woken);
            other.join();
            log.assertIs("waker", "woken", "other");
        });
    }
}
