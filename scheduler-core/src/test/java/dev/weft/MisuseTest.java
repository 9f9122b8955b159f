package dev.weft;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Each mistake in setting up or calling the scheduler gets a message that says what to do. */
class MisuseTest {
    static final class PrintsWhetherItsThreadIsVirtual {
        public static void main(String[] args) {
            Weft.run(() -> System.out.println(Thread.currentThread().isVirtual()));
        }
    }

    private static ForkedJvm program() {
        return ForkedJvm.of(PrintsWhetherItsThreadIsVirtual.class);
    }

    @Test
    void theDefaultBackendWithoutItsFlagPrintsTheFlag() throws Exception {
        var result = program().run();
        assertThat(result.status()).isOne();
        assertThat(result.stderr()).contains("--add-opens java.base/java.lang=ALL-UNNAMED", "-Dweft.backend=threads");
    }

    @Test
    void theContinuationBackendWithoutItsFlagPrintsTheFlag() throws Exception {
        assertThat(program().flags("-Dweft.backend=continuation").run().stderr())
                .contains("--add-opens java.base/java.lang=ALL-UNNAMED");
    }

    @Test
    void theContinuationBackendAlsoRunsWithOnlyItsOwnPackageExported() throws Exception {
        var result = program()
                .flags("-Dweft.backend=continuation", "--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED")
                .run();
        assertThat(result.stdout()).as(result.stderr()).isEqualToIgnoringNewLines("false");
    }

    @Test
    void threadsModeNeedsNoFlagAndIsNamedInAnyLetterCase() throws Exception {
        assertThat(program().flags("-Dweft.backend=ThReAdS").run().stdout()).isEqualToIgnoringNewLines("false");
    }

    @Test
    void anUnknownBackendListsTheKnownOnes() throws Exception {
        assertThat(program().flags("-Dweft.backend=green").run().stderr())
                .contains("Unknown backend \"green\"", "virtual, continuation, threads or parallel");
    }

    @Test
    void goOutsideATaskSaysHowToGetOne() {
        assertThatIllegalStateException().isThrownBy(() -> go(() -> {})).withMessageContaining("Weft.run(");
    }

    @OnEveryBackend
    void aNestedRunIsRefusedAndTheOuterCarriesOn(Backend backend) {
        Runs.run(backend, () -> {
            assertThatIllegalStateException()
                    .isThrownBy(() -> Weft.run(() -> {}))
                    .withMessageContainingAll("do not nest", "Weft.go");
            go(() -> {}).join();
        });
    }

    private static final class RunsInItsInitializer {
        static final int VALUE = Weft.call(() -> 1);
    }

    @Test
    void aRunInsideAStaticInitializerIsRefusedInsteadOfHanging() {
        assertThatThrownBy(() -> assertThat(RunsInItsInitializer.VALUE).isOne())
                .rootCause()
                .hasMessageContaining("Move the call out of the static initializer");
    }

    private static final class WaitsInItsInitializer {
        @SuppressWarnings("StaticAssignmentOfThrowable") // it has to be thrown in the initializer
        static final Throwable REFUSAL = catchThrowable(() -> Weft.sleep(ofDays(1)));
    }

    @Test
    void aWaitThatCannotSwitchIsRefusedAndLeavesNothingBehind() {
        assertThatThrownBy(() -> Runs.run(Backend.CONTINUATION, () -> {
                    assertThat(WaitsInItsInitializer.REFUSAL).hasMessageContaining("class initializer");
                    go(Task.current()::join).join();
                }))
                .isInstanceOf(DeadlockException.class);
    }

    @Test
    void settingsThatContradictEachOtherAreRefused() {
        assertThatIllegalStateException()
                .isThrownBy(Scheduler.builder().backend(Backend.THREADS)::hosted)
                .withMessageContaining("start() instead of hosted()");
        assertThatIllegalStateException()
                .isThrownBy(Scheduler.builder().clock(InstantSource.system())::start)
                .withMessageContaining("needs hosted()");
        assertThatIllegalStateException()
                .isThrownBy(Scheduler.builder().backend(Backend.VIRTUAL).threadFactory(Thread::new)::start)
                .withMessageContaining("Backend.THREADS");
        try (var started = Scheduler.builder().start()) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> started.pump(Duration.ZERO))
                    .withMessageContaining("hosted()");
        }
    }

    @Test
    void aThreadThatCannotBeCreatedIsAClearFailureAfterWhichTheRunUnwinds() {
        var threads = new AtomicInteger();
        var unwound = new AtomicInteger();
        var scheduler = Scheduler.builder().threadFactory(body -> new Thread(body) {
            @Override
            public void start() {
                if (threads.incrementAndGet() > 3) throw new OutOfMemoryError("unable to create native thread");
                super.start();
            }
        });
        assertThatIllegalStateException()
                .isThrownBy(() -> scheduler.run(() -> {
                    while (true) {
                        go(() -> {
                            assertThatThrownBy(() -> sleep(ofDays(1))).isInstanceOf(CancellationException.class);
                            unwound.incrementAndGet();
                        });
                    }
                }))
                .withMessageContainingAll("Could not start a thread for task#4", "virtual backend");
        assertThat(unwound).hasValue(2);
    }
}
