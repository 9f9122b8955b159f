package dev.weft.test;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.test.Explorer.options;
import static dev.weft.test.Programs.failureOf;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.testing.OnCarrierBackends;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What a simulation cannot control ends the test, with the user's line. */
class InterferenceTest {
    /** Loads the classes first, since that too is real time without a step. */
    private static ExplorationFailure stallOf(Backend backend, Body<?> body) {
        options().backend(backend).runs(2).explore(Programs::busyOffice);
        return failureOf(options().backend(backend).stallLimit(ofMillis(500)), body);
    }

    private static void neverReturns() throws InterruptedException {
        new CountDownLatch(1).await();
    }

    @OnCarrierBackends
    void aBlockingCallThatNeverReturnsIsNamedAndItsCarrierEnds(Backend backend) {
        var unwound = new CountDownLatch(1);
        var failure = stallOf(
                backend,
                () -> go("reader", () -> {
                    try {
                        blocking(InterferenceTest::neverReturns);
                    } finally {
                        unwound.countDown();
                    }
                }));
        assertThat(failure)
                .hasMessageContainingAll(
                        "\"reader\" has made no Weft call", "InterferenceTest.neverReturns(", "stallLimit");
        await().until(() -> unwound.getCount() == 0);
    }

    @Test
    void theTimeThatALibraryTakesToLoadItsClassesIsNoStall() {
        byte[] empty = ClassFile.of().build(ClassDesc.of("dev.weft.test.Generated"), _ -> {});
        assertThat(options().runs(1).stallLimit(ofMillis(500)).explore(() -> {
                    long end = System.nanoTime() + ofMillis(800).toNanos();
                    while (System.nanoTime() < end) MethodHandles.lookup().defineHiddenClass(empty, false);
                }))
                .hasToString("1 schedule passed");
    }

    private static void spinUntil(AtomicBoolean released) {
        while (!released.get()) Thread.onSpinWait();
    }

    @OnCarrierBackends
    void aSpinOnAPlainFieldIsNamed(Backend backend) {
        var released = new AtomicBoolean();
        try {
            assertThat(stallOf(backend, () -> spinUntil(released))).hasMessageContaining("InterferenceTest.spinUntil(");
        } finally {
            released.set(true);
        }
    }

    private static void awaitForEver() {
        Weft.await(new CompletableFuture<String>());
    }

    @OnCarrierBackends
    void aFutureThatNothingCompletesIsNamed(Backend backend) {
        assertThat(stallOf(backend, InterferenceTest::awaitForEver))
                .hasMessageContainingAll("InterferenceTest.awaitForEver(", "it is stuck in await")
                .hasMessageNotContaining("spins");
    }

    private static void sendFromOutside(Chan<Integer> results) {
        results.trySend(1);
    }

    @OnCarrierBackends
    void aThreadThatTouchesAPrimitiveIsNamed(Backend backend) {
        var failure = failureOf(options().backend(backend), () -> {
            var results = Chan.<Integer>buffered(1).named("results");
            Thread.ofPlatform()
                    .name("helper")
                    .start(() -> sendFromOutside(results))
                    .join();
            results.receive();
        });
        assertThat(failure)
                .hasMessageContainingAll(
                        "\"helper\"",
                        "Chan \"results\"",
                        "outside the simulation",
                        "InterferenceTest.sendFromOutside(");
    }

    @OnCarrierBackends
    void aThreadThatSpawnsATaskIsNamed(Backend backend) {
        var failure = failureOf(options().backend(backend), () -> {
            var scheduler = Scheduler.current();
            Thread.ofPlatform()
                    .name("helper")
                    .uncaughtExceptionHandler((_, _) -> {})
                    .start(() -> scheduler.go("guest", () -> {}))
                    .join();
        });
        assertThat(failure).hasMessageContainingAll("\"helper\"", "outside the simulation", "InterferenceTest.java:");
    }

    @OnCarrierBackends
    void anInterruptEndsTheSearchAndUnwindsItsTasks(Backend backend) {
        Thread caller = Thread.currentThread();
        var open = new AtomicInteger();
        var search = options().backend(backend).runs(Integer.MAX_VALUE).stepLimit(Long.MAX_VALUE);
        assertThatThrownBy(() -> search.explore(() -> {
                    open.incrementAndGet();
                    try {
                        caller.interrupt();
                        while (true) yieldNow();
                    } finally {
                        open.decrementAndGet();
                    }
                }))
                .isInstanceOf(CancellationException.class)
                .hasMessageContaining("interrupted in run 1");
        assertThat(Thread.interrupted()).isTrue();
        await().until(() -> open.get() == 0);
    }

    @Test
    void aFailureSurvivesARerunThatGetsStuck() {
        var runs = new AtomicInteger();
        var failure = stallOf(Backend.VIRTUAL, () -> {
            if (runs.getAndIncrement() == 0) throw new ArithmeticException("first");
            neverReturns();
        });
        assertThat(failure.getCause()).hasMessage("first");
        assertThat(failure.getSuppressed()[0]).hasMessageContaining("neverReturns");
    }

    private static void waitInside(Object monitor, Signal signal) {
        synchronized (monitor) {
            signal.await();
        }
    }

    @Test
    void aMonitorHeldAcrossASwitchFailsOnlyOnBareContinuations() {
        Body<?> body = () -> {
            var signal = new Signal();
            go(signal::fire);
            waitInside(new Object(), signal);
        };
        assertThat(failureOf(options().backend(Backend.CONTINUATION), body))
                .hasMessageContainingAll(
                        "\"main\" switches inside synchronized at InterferenceTest.waitInside(",
                        "java.lang.Object",
                        "Mutex");
        assertThat(options().backend(Backend.VIRTUAL).runs(10).explore(body).runs())
                .isEqualTo(10);
    }

    @Test
    void aMonitorThatWasReleasedBeforeTheSwitchIsFine() {
        var search = options().backend(Backend.CONTINUATION).runs(10).explore(() -> {
            var numbers = Collections.synchronizedList(new ArrayList<>(List.of(1)));
            sleep(ofMillis(numbers.size()));
        });
        assertThat(search.runs()).isEqualTo(10);
    }

    @Test
    void theCarrierEndsWithItsSearch() throws InterruptedException {
        var carrier = new AtomicReference<Thread>();
        options().backend(Backend.CONTINUATION).runs(1).explore(() -> carrier.set(Thread.currentThread()));
        assertThat(carrier.get().join(ofSeconds(30))).isTrue();
    }
}
