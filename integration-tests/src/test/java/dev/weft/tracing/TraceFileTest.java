package dev.weft.tracing;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.tracing.Programs.traced;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.sync.Mutex;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a trace is asked for, when its file is written, and what happens if it cannot be. */
class TraceFileTest {
    @TempDir
    Path directory;

    private ForkedJvm fork(Class<?> program) {
        return ForkedJvm.of(program).withWeftFlags().directory(directory);
    }

    @Test
    void thePropertyTracesEachSchedulerToItsOwnFileUnlessTheBuilderNamesOne() {
        var result = fork(RunsFourTimes.class)
                .flags("-Dweft.trace=run.html", "-Dweft.trace.events=50")
                .run();

        assertThat(result.status()).as(result.stderr()).isZero();
        assertThat(directory.toFile().list())
                .containsExactlyInAnyOrder("own.html", "run.html", "run-2.html", "run-3.html");
        assertThat(PageData.of(directory.resolve("own.html")).events()).isEqualTo(70);
        assertThat(PageData.of(directory.resolve("run.html")).events()).isEqualTo(50);
        assertThat(PageData.of(directory.resolve("run-3.html")).scheduler()).isEqualTo("third");
    }

    static final class RunsFourTimes {
        public static void main(String[] args) {
            Scheduler.builder().trace(Path.of("own.html"), 70).run(() -> Programs.pingPong(50));
            Scheduler.builder().backend(Backend.VIRTUAL).run(() -> Programs.pingPong(50));
            Scheduler.builder().backend(Backend.CONTINUATION).run(() -> {});
            Scheduler.builder().backend(Backend.THREADS).name("third").run(() -> {});
        }
    }

    @Test
    void aBadPropertyIsExplainedBeforeAnyTaskRuns() {
        var result = fork(TriesProperties.class)
                .args("run.txt", "9", "", "9", "missing/run.json", "9", "run.json", "0", "run.json", "many")
                .run();

        assertThat(result.stdout().lines())
                .as(result.stderr())
                .satisfiesExactly(
                        line -> assertThat(line).contains("-Dweft.trace=run.txt", ".html", ".json"),
                        line -> assertThat(line).contains("-Dweft.trace needs a file", "-Dweft.trace=trace.html"),
                        line -> assertThat(line).contains("there is no directory", "missing"),
                        line -> assertThat(line).contains("-Dweft.trace.events", "not \"0\""),
                        line -> assertThat(line).contains("-Dweft.trace.events", "not \"many\""));
        assertThat(directory).isEmptyDirectory();
    }

    static final class TriesProperties {
        public static void main(String[] args) {
            for (int i = 0; i < args.length; i += 2) {
                System.setProperty("weft.trace", args[i]);
                System.setProperty("weft.trace.events", args[i + 1]);
                try {
                    Weft.run(() -> System.out.println("ran"));
                } catch (IllegalArgumentException | UncheckedIOException e) {
                    System.out.println(e.getMessage());
                }
            }
        }
    }

    @OnEveryBackend
    void theTraceIsWrittenWhenATaskExitsTheJvm(Backend backend) {
        var result = fork(Exits.class)
                .flags("-Dweft.trace=exit.html", "-Dweft.backend=" + backend)
                .run();

        assertThat(result.status()).as(result.stderr()).isEqualTo(7);
        PageData trace = PageData.of(directory.resolve("exit.html"));
        assertThat(trace.ending()).isEqualTo("exit");
        assertThat(trace.waits()).extracting(PageData.Wait::primitive).containsExactly("Chan \"never\"");
    }

    static final class Exits {
        public static void main(String[] args) {
            Weft.run(() -> {
                awaitParked(go(() -> Chan.unbuffered().named("never").receive()));
                System.exit(7);
            });
        }
    }

    @Test
    void aLongRunNeedsNoMoreMemoryAndKeepsNoChannelAlive() {
        var result = fork(Churns.class).flags("-Xmx32m", "-XX:+UseSerialGC").run();

        assertThat(result.status()).as(result.stderr()).isZero();
        assertThat(PageData.of(directory.resolve("churn.html")).dropped()).isGreaterThan(1_000_000);
    }

    /** Keeping every event, or only the channels of the newest 10,000, would take more than the heap. */
    static final class Churns {
        public static void main(String[] args) {
            Scheduler.builder().trace(Path.of("churn.html"), 10_000).run(() -> {
                for (int i = 0; i < 1_000_000; i++) Chan.buffered(1).send(i);
                for (int i = 0; i < 10_000; i++) Chan.buffered(1).send(new byte[10_000]);
            });
        }
    }

    @OnCarrierBackends
    void aHeapTooFullForTheNextEventEndsTheTraceAndSparesTheRun(Backend backend) {
        var result = fork(FillsTheHeap.class)
                .flags("-Xmx16m", "-XX:+UseSerialGC", "-Dweft.trace=full.html", "-Dweft.backend=" + backend)
                .run();

        assertThat(result.status()).as(result.stderr()).isZero();
        PageData trace = PageData.of(directory.resolve("full.html"));
        assertThat(trace.ending()).isEqualTo("finished");
        assertThat(trace.events()).isBetween(2_000, FillsTheHeap.OPERATIONS - 1);
    }

    static final class FillsTheHeap {
        static final int OPERATIONS = 100_000;
        private static Object ballast;

        public static void main(String[] args) {
            Weft.run(() -> {
                var mutex = new Mutex();
                for (int i = 0; i < 2_000; i++) mutex.tryLock();
                try {
                    while (true) ballast = new Object[] {ballast, new byte[4_000]};
                } catch (OutOfMemoryError _) {
                    for (int i = 0; i < OPERATIONS; i++) mutex.tryLock();
                }
                ballast = null;
            });
        }
    }

    @OnEveryBackend
    void theTraceIsWrittenWhenAStackOverflows(Backend backend) {
        Path page = directory.resolve("trace.html");
        var scheduler = Scheduler.builder().backend(backend).trace(page, 100);
        assertThatThrownBy(() -> scheduler.run(() -> descend(new Mutex()))).isInstanceOf(StackOverflowError.class);

        assertThat(PageData.of(page).message()).startsWith("java.lang.StackOverflowError");
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void descend(Mutex mutex) {
        mutex.tryLock();
        descend(mutex);
    }

    @OnEveryBackend
    void theTraceIsWrittenWhenTasksAreAbandoned(Backend backend) {
        Path page = directory.resolve("trace.html");
        var entered = new Semaphore(0);
        var release = new Semaphore(0);
        Scheduler scheduler =
                traced(backend, page).shutdownGrace(Duration.ofMillis(20)).start();
        scheduler.go("stubborn", () -> {
            entered.release();
            release.acquireUninterruptibly();
        });
        entered.acquireUninterruptibly();
        try {
            assertThatIllegalStateException().isThrownBy(scheduler::close);
        } finally {
            release.release();
        }

        PageData trace = PageData.of(page);
        assertThat(trace.message()).contains("gave up on 1 task");
        assertThat(trace.task("stubborn").states()).contains("running");
    }

    @ParameterizedTest
    @ValueSource(strings = {"trace.txt", "trace", "trace.html.gz", "json", ""})
    void anUnknownExtensionIsRefusedWithTheKnownOnes(String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Scheduler.builder().trace(Path.of(name)))
                .withMessageContainingAll(".html", ".json");
    }

    @Test
    void anExtensionCountsInAnyLetterCase() {
        Path page = directory.resolve("TRACE.HTML");
        traced(Backend.THREADS, page).run(() -> {});

        assertThat(page).content().startsWith("<!DOCTYPE html>");
    }

    @Test
    void aBufferMustHoldAnEvent() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Scheduler.builder().trace(Path.of("trace.json"), 0))
                .withMessageContaining("at least one event");
    }

    @OnEveryBackend
    void aFileThatCannotBeWrittenIsRefusedBeforeAnyTaskRuns(Backend backend) throws IOException {
        var ran = new AtomicBoolean();
        Path orphan = directory.resolve("missing/trace.html");
        Path occupied = Files.createDirectory(directory.resolve("folder.html"));

        assertThatThrownBy(() -> traced(backend, orphan).run(() -> ran.set(true)))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("there is no directory " + orphan.getParent());
        assertThatThrownBy(() -> traced(backend, occupied).start())
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContainingAll(occupied.toString(), "Choose a file");
        assertThat(ran).isFalse();

        Files.createDirectory(orphan.getParent());
        traced(backend, orphan).run(() -> {});
        assertThat(orphan).isNotEmptyFile();
    }

    @OnEveryBackend
    void aFileThatIsLostMeanwhileFailsTheRunWithoutHidingItsOwnFailure(Backend backend) throws IOException {
        Path page = Files.createDirectory(directory.resolve("doomed")).resolve("trace.html");
        var own = new IllegalStateException("own");

        assertThatThrownBy(() -> traced(backend, page).run(() -> deleteWithDirectory(page)))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("Cannot write the trace to " + page);
        Files.createDirectory(page.getParent());
        assertThatThrownBy(() -> traced(backend, page).run(() -> {
                    deleteWithDirectory(page);
                    throw own;
                }))
                .isSameAs(own);
        assertThat(own.getSuppressed()).singleElement().isInstanceOf(UncheckedIOException.class);
    }

    private static void deleteWithDirectory(Path file) throws IOException {
        Files.delete(file);
        Files.delete(file.getParent());
    }

    @OnEveryBackend
    void twoLiveSchedulersCannotShareAFile(Backend backend) {
        Path page = directory.resolve("trace.html");
        try (var _ = traced(backend, page).name("first").start()) {
            assertThatIllegalStateException()
                    .isThrownBy(() ->
                            traced(backend, directory.resolve("./trace.html")).start())
                    .withMessageContaining("Another scheduler is still being traced to " + page);
        }
        assertThat(PageData.of(page).scheduler()).isEqualTo("first");

        traced(backend, page).name("second").run(() -> {});
        assertThat(PageData.of(page).scheduler()).isEqualTo("second");
    }
}
