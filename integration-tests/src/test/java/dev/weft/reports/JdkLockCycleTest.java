package dev.weft.reports;

import static dev.weft.reports.LockPrograms.Kind.MONITOR;
import static dev.weft.reports.LockPrograms.Kind.REENTRANT;
import static dev.weft.reports.LockPrograms.Runner.OTHER_SCHEDULER;
import static dev.weft.reports.LockPrograms.Runner.PLATFORM_THREAD;
import static dev.weft.reports.LockPrograms.Runner.TASK;
import static dev.weft.reports.Programs.awaitWatchdog;
import static dev.weft.reports.Programs.watched;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.diagnostics.Snapshot;
import dev.weft.reports.LockPrograms.Need;
import dev.weft.reports.LockPrograms.Program;
import dev.weft.reports.LockPrograms.Stage;
import dev.weft.sync.Mutex;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.WeftLog;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Nothing frees these programs, so they all run side by side in other JVMs, which tell what Weft said of each. */
class JdkLockCycleTest {
    private static final Properties SAID = new Properties();

    enum Setup {
        VIRTUAL,
        CONTINUATION,
        THREADS,
        PARALLEL,
        VIRTUAL_THREAD_FACTORY,
        NO_FLAG;

        Scheduler.Builder builder(String name) {
            return switch (this) {
                case VIRTUAL, CONTINUATION, THREADS, PARALLEL -> watched(Backend.valueOf(name()), name);
                case VIRTUAL_THREAD_FACTORY ->
                    watched(Backend.THREADS, name)
                            .threadFactory(Thread.ofVirtual().factory());
                case NO_FLAG -> watched(Backend.THREADS, name);
            };
        }

        boolean serves(Program program) {
            return !(this == NO_FLAG && program.needs().contains(Need.FLAG))
                    && !(this == CONTINUATION && program.needs().contains(Need.THREAD_PER_TASK));
        }
    }

    record Case(Setup setup, Program program) {
        String said(String what) {
            return SAID.getProperty(this + what);
        }

        @Override
        public String toString() {
            return "<" + setup + " " + program.name() + ">";
        }
    }

    private static Stream<Case> cases() {
        return Stream.of(Setup.values())
                .flatMap(setup ->
                        LockPrograms.all().stream().filter(setup::serves).map(program -> new Case(setup, program)));
    }

    static Stream<Case> deadlocks() {
        return cases().filter(each -> each.program().members() > 0);
    }

    static Stream<Case> lookAlikes() {
        return cases().filter(each -> each.program().members() == 0);
    }

    @BeforeAll
    static void runAll() throws IOException {
        var jvm = ForkedJvm.of(All.class).timeLimit(ofSeconds(55));
        try (var plain = jvm.start();
                var flagged = jvm.withWeftFlags().args("flag").start()) {
            for (var result : List.of(plain.await(), flagged.await())) {
                assertThat(result.status()).as(result.stderr()).isZero();
                SAID.load(new StringReader(result.stdout()));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("deadlocks")
    void aCycleIsLoggedOnceAndIsInTheSnapshotAndItsGraph(Case deadlock) {
        int members = deadlock.program().members();

        assertThat(deadlock.said("log")).containsOnlyOnce("suspected deadlock").containsOnlyOnce("Cycle: ");
        assertThat(deadlock.said("cycles")).isEqualTo("abcd".substring(0, members));
        assertThat(deadlock.said("dot").lines().filter(line -> line.contains("color=red")))
                .hasSize(4 * members);
    }

    @ParameterizedTest
    @MethodSource("lookAlikes")
    void aLookAlikeIsNoCycle(Case healthy) {
        assertThat(healthy.said("log")).isEmpty();
        assertThat(healthy.said("cycles")).isEmpty();
    }

    private static String said(Setup setup, String program, String what) {
        return SAID.getProperty("<" + setup + " " + program + ">" + what).replaceAll("@\\p{XDigit}+|:\\d+\\)", "");
    }

    @ParameterizedTest
    @EnumSource(names = "CONTINUATION", mode = EnumSource.Mode.EXCLUDE)
    void theReportNamesEachLockItsHolderAndTheLineThatWaits(Setup setup) {
        assertThat(said(setup, "[TASK, PLATFORM_THREAD] [MUTEX, MONITOR]", "log"))
                .contains(
                        ": \"a\" and thread \"b\" each wait for a lock that the other holds",
                        "Cycle: \"a\" -> monitor LockPrograms$Account -> thread \"b\" -> Mutex#",
                        "\"a\" waits at LockPrograms$AnyLock.holding(LockPrograms.java\n"
                                + "      for monitor LockPrograms$Account, held by thread \"b\"",
                        "thread \"b\" waits at LockPrograms$AnyLock.holding(",
                        ", held by \"a\"",
                        "in the same order");
    }

    @ParameterizedTest
    @EnumSource(names = "CONTINUATION", mode = EnumSource.Mode.EXCLUDE)
    void aSnapshotNamesAHolderThatIsNotStuck(Setup setup) {
        assertThat(said(setup, "slow holder of MONITOR", "text")).contains("Account, held by \"holder\"");
        assertThat(said(setup, "slow holder of REENTRANT", "text")).contains("ReentrantLock, held by \"holder\"");
        assertThat(said(setup, "notified wait has released", "text"))
                .contains("Account, held by \"holder\"")
                .doesNotContain("held by \"b\"");
    }

    @Test
    void aCycleOfMonitorsDoesNotSuggestCancelling() {
        assertThat(said(Setup.VIRTUAL, "[TASK, TASK] [MONITOR, MONITOR]", "log"))
                .endsWith("cancelling these tasks will not free them.");
    }

    @ParameterizedTest
    @EnumSource
    void aCycleThatClosesAfterASleepWasLoggedIsLoggedToo(Setup setup) {
        assertThat(SAID.getProperty("asleep " + setup)).contains("Cycle: \"main\" -> Mutex \"second\" -> thread");
    }

    @Test
    void inJsonACycleRefersOnlyToTheSnapshotsOwnTasks() {
        assertThat(said(Setup.VIRTUAL, "[TASK, PLATFORM_THREAD] [REENTRANT, REENTRANT]", "json"))
                .startsWith("{\"version\":1,")
                .contains(
                        "\"cycles\":[[{\"task\":1,\"wait\":0,\"through\":[{\"wait\":1,\"label\":\"thread \\\"b\\\"\"");
    }

    @ParameterizedTest
    @EnumSource
    void aCycleThatClosesAfterTheSchedulerFellIdleIsLogged(Setup setup) {
        assertThat(SAID.getProperty("late " + setup)).contains("Cycle: \"a\" -> ReentrantLock@", "thread \"b\"");
    }

    @ParameterizedTest
    @EnumSource
    void failOnSuspicionEndsEachSchedulerInTheCycle(Setup setup) {
        assertThat(SAID.getProperty("fatal " + setup))
                .startsWith("dev.weft.DeadlockException: suspected deadlock")
                .contains("monitor LockPrograms$Account@", "task \"b\" of Scheduler");
    }

    static final class All {
        private static final WeftLog LOG = new WeftLog();
        private static final Properties OUT = new Properties();

        @SuppressWarnings("CatchAndPrintStackTrace") // the test shows this JVM's standard error
        public static void main(String[] args) {
            int status = 1;
            try {
                run(Stream.of(Setup.values())
                        .filter(setup -> (setup == Setup.NO_FLAG) == (args.length == 0))
                        .toList());
                OUT.store(System.out, null);
                status = 0;
            } catch (Throwable e) {
                e.printStackTrace();
            } finally {
                Runtime.getRuntime().halt(status);
            }
        }

        private static void run(List<Setup> setups) {
            var idleLongEnough = new CountDownLatch(1);
            Map<Setup, CompletableFuture<Throwable>> fatal = new LinkedHashMap<>();
            for (Setup setup : setups) {
                closeLate(setup, idleLongEnough);
                closeAfterSleep(setup);
                fatal.put(setup, failing(setup));
            }
            Map<Case, Scheduler> running = new LinkedHashMap<>();
            cases().filter(each -> setups.contains(each.setup())).forEach(each -> running.put(each, start(each)));
            for (Case each : running.keySet()) {
                if (each.program().members() > 0) LOG.await("deadlock in Scheduler \"" + each);
            }
            awaitWatchdog(LOG);
            idleLongEnough.countDown();
            for (Setup setup : setups) {
                OUT.put("late " + setup, LOG.await("deadlock in Scheduler \"late " + setup + "\""));
                OUT.put("asleep " + setup, LOG.await("-> thread \"closer " + setup + "\""));
                OUT.put("fatal " + setup, String.valueOf(fatal.get(setup).join()));
            }
            running.forEach(All::note);
            assertThat(LOG.containing("The watchdog failed")).isEmpty();
        }

        private static Scheduler start(Case each) {
            Scheduler scheduler = each.setup().builder(each.toString()).start();
            each.program()
                    .start()
                    .accept(new Stage(
                            scheduler, () -> each.setup().builder(each + "2").start()));
            return scheduler;
        }

        @SuppressWarnings("LockNotBeforeTry") // the locks stay held on purpose
        private static void closeLate(Setup setup, CountDownLatch idleLongEnough) {
            var stage = new Stage(setup.builder("late " + setup).start(), null);
            var first = new Mutex();
            var second = new ReentrantLock();
            stage.go(PLATFORM_THREAD, "b", () -> {
                second.lock();
                var firstIsHeld = new CountDownLatch(1);
                stage.go(TASK, "a", () -> {
                    first.lock();
                    firstIsHeld.countDown();
                    second.lock();
                });
                firstIsHeld.await();
                idleLongEnough.await();
                first.lock();
            });
        }

        @SuppressWarnings("LockNotBeforeTry") // the locks stay held on purpose
        private static void closeAfterSleep(Setup setup) {
            var first = new Mutex();
            var second = new Mutex().named("second");
            Thread.ofPlatform().name("closer " + setup).start(() -> {
                second.lock();
                Thread.ofPlatform()
                        .start(() -> setup.builder("asleep " + setup).run(() -> {
                            first.lock();
                            second.lock();
                        }));
                LOG.await("deadlock in Scheduler \"asleep " + setup + "\"");
                first.lock();
            });
        }

        /** The other scheduler only logs, and is the quicker. */
        private static CompletableFuture<Throwable> failing(Setup setup) {
            Program ring = LockPrograms.ring(List.of(TASK, OTHER_SCHEDULER), List.of(REENTRANT, MONITOR));
            Scheduler scheduler = setup.builder("fatal")
                    .suspicionThreshold(ofMillis(700))
                    .failOnSuspicion()
                    .shutdownGrace(ofMillis(100))
                    .start();
            ring.start().accept(new Stage(scheduler, () -> setup.builder("calm").start()));
            return CompletableFuture.supplyAsync(
                    () -> catchThrowable(() -> scheduler.asExecutorService().close()),
                    job -> Thread.ofPlatform().start(job));
        }

        private static void note(Case each, Scheduler scheduler) {
            Snapshot snapshot = scheduler.snapshot();
            List<String> members = new ArrayList<>();
            for (List<Snapshot.Step> cycle : snapshot.cycles()) {
                for (Snapshot.Step step : cycle) {
                    members.add(step.task().name());
                    step.through()
                            .forEach(
                                    outside -> members.add(outside.task().name().split("\"", -1)[1]));
                }
            }
            OUT.put(each + "cycles", String.join("", members));
            OUT.put(each + "log", String.join("\n", LOG.containing("deadlock in Scheduler \"" + each)));
            OUT.put(each + "text", snapshot.toText());
            OUT.put(each + "dot", snapshot.toDot());
            OUT.put(each + "json", snapshot.toJson());
        }
    }
}
