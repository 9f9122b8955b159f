package dev.weft.reports;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;
import static dev.weft.reports.Programs.lockCycle;
import static dev.weft.reports.Programs.verdict;
import static dev.weft.testing.Runs.awaitParked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.TaskFailedException;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The text of a verdict is part of the product. */
@SuppressWarnings("LockNotBeforeTry") // Locks stay held on purpose.
class ReportTest {
    /** Returns the report without its line numbers, and with its last line ended like a text block's. */
    private static String report(Backend backend, Body<?> main) {
        return verdict(backend, main).getMessage().replaceAll("java:\\d+", "java:N") + "\n";
    }

    @OnEveryBackend
    void aCycleComesFirstThenItsTasksThenThoseBehindItThenTheCure(Backend backend) {
        assertThat(report(backend, () -> lockCycle().getFirst().join())).isEqualTo("""
                all tasks are asleep - deadlock! 2 tasks each wait for a lock that the other holds
                  Cycle: "rent" -> Mutex "savings" -> "refund" -> Mutex "checking" -> "rent"
                  "rent" waits at Programs.transfer(Programs.java:N)
                      for Mutex "savings", held by "refund"
                  "refund" waits at Programs.transfer(Programs.java:N)
                      for Mutex "checking", held by "rent"
                  Stuck behind the cycle: "main" waits at ReportTest.java:N to join "rent"
                  Hint: take "checking" and "savings" in the same order in every task.
                """);
    }

    @OnEveryBackend
    void theLineIsTheOneThatWaits(Backend backend) {
        int[] line = new int[1];
        var deadlock = verdict(backend, () -> {
            line[0] = new Throwable().getStackTrace()[0].getLineNumber();
            new Signal().await();
        });
        assertThat(deadlock)
                .hasMessageContaining("\"main\" waits at ReportTest.java:" + (line[0] + 1) + " for Signal#");
    }

    @OnEveryBackend
    void aHolderThatHasEndedIsTheCause(Backend backend) {
        assertThat(report(backend, () -> {
                    var cache = new Mutex().named("cache");
                    go("forgetful", cache::lock).join();
                    cache.lock();
                }))
                .isEqualTo("""
                all tasks are asleep - deadlock! "forgetful" has ended without releasing Mutex "cache"
                  "main" waits at ReportTest.java:N
                      for Mutex "cache", held by "forgetful" (which has ended)
                  Hint: release Mutex "cache" on every path, in a finally block or with try-with-resources.
                """);
    }

    @OnEveryBackend
    void aReaderBehindAWriterIsACycle(Backend backend) {
        assertThat(report(backend, () -> {
                    var config = new RWMutex().named("config");
                    config.readLock().lock();
                    awaitParked(go("updater", config::holdWrite));
                    config.readLock().lock();
                }))
                .contains(
                        "\"main\" is queued behind a writer that waits for it\n",
                        "Cycle: \"main\" -> RWMutex \"config\" -> \"updater\" -> RWMutex \"config\" -> \"main\"\n",
                        "queued behind the writer \"updater\"",
                        "held for reading by \"main\"");
    }

    @OnEveryBackend
    void aSelectListsItsCases(Backend backend) {
        assertThat(report(backend, () -> {
                    var in = Chan.<Integer>unbuffered().named("in");
                    var out = Chan.<Integer>unbuffered().named("out");
                    select(in.receiving(), out.sending(1));
                }))
                .containsSubsequence("in a select", "to receive from Chan \"in\"", "or to send on Chan \"out\"");
    }

    @Test
    void aHundredThousandIdenticalTasksFitAScreen() {
        String report = report(Backend.CONTINUATION, () -> {
            var jobs = Chan.<Integer>unbuffered().named("jobs");
            var workers = new WaitGroup();
            for (int i = 0; i < 100_000; i++) workers.go("worker-" + i, () -> jobs.receive());
            workers.await();
        });
        assertThat(report).contains("100,000 tasks (\"worker-0\" to \"worker-99999\") wait at ReportTest.java:N");
        assertFitsAScreen(report);
    }

    @Test
    void aLongRingAndManyCyclesFitAScreen() {
        String ring = report(Backend.CONTINUATION, () -> {
            var forks = Stream.generate(Mutex::new).limit(2_000).toList();
            var seated = new WaitGroup();
            seated.add(forks.size());
            for (int i = 0; i < forks.size(); i++) {
                int seat = i;
                go(() -> {
                    forks.get(seat).lock();
                    seated.done();
                    seated.await();
                    forks.get((seat + 1) % forks.size()).lock();
                });
            }
            new Signal().await();
        });
        assertThat(ring).contains("2,000 tasks each wait for a lock that the next holds", "1,997 more tasks");
        assertFitsAScreen(ring);

        String pairs = report(Backend.CONTINUATION, () -> {
            for (int i = 0; i < 500; i++) lockCycle();
            new Signal().await();
        });
        assertThat(pairs).contains("and 497 more cycles", "1,000 tasks");
        assertFitsAScreen(pairs);
    }

    private static void assertFitsAScreen(String report) {
        assertThat(report.lines()).hasSizeLessThan(20).allMatch(line -> line.length() < 200);
    }

    @OnEveryBackend
    void theSnapshotShowsTheTasksAsTheyStoodBeforeUnwinding(Backend backend) {
        var main = new AtomicReference<Task>();
        var snapshot = verdict(backend, () -> {
                    main.set(Task.current());
                    lockCycle().getFirst().join();
                })
                .snapshot();

        assertThat(main.get().isDone()).isTrue();
        assertThat(snapshot.tasks()).hasSize(3).noneMatch(task -> task.isCancelled());
        assertThat(snapshot.cycles().getFirst())
                .extracting(step -> step.task().name())
                .containsExactly("rent", "refund");
    }

    @OnEveryBackend
    void anOutsidersTouchAfterAVerdictLogsOnceThatItWasWrong(Backend backend) {
        var replies = new AtomicReference<Chan<String>>();
        try (var log = new WeftLog()) {
            verdict(backend, () -> {
                replies.set(Chan.<String>buffered(2).named("replies"));
                replies.get().receive();
            });
            replies.get().send("late");
            replies.get().send("later");
            assertThat(log.await("Chan \"replies\"")).contains("the verdict was wrong", "shared()");

            // Messages keep their order, so a second about the first channel would come before this one.
            verdict(backend, () -> {
                replies.set(Chan.<String>buffered(1).named("marker"));
                replies.get().receive();
            });
            replies.get().close();
            log.await("Chan \"marker\"");
            assertThat(log.containing("Chan \"replies\"")).hasSize(1);
        }
    }

    @OnEveryBackend
    void tasksBehindAHolderThatHasEndedAreNotBlamedOnACycle(Backend backend) {
        assertThat(report(backend, () -> {
                    var pot = new Mutex().named("pot");
                    go("cook", pot::lock).join();
                    Task guest = go("guest", pot::lock);
                    go("host", guest::join);
                    lockCycle().getFirst().join();
                }))
                .contains(
                        "Stuck behind the cycle: \"main\"",
                        "Also stuck: \"guest\" waits for Mutex \"pot\", held by \"cook\" (which has ended)",
                        "Also stuck: \"host\" waits to join \"guest\"");
    }

    @OnEveryBackend
    void aNullInADescriptionIsRefusedByName(Backend backend) {
        assertThatThrownBy(() -> Runs.run(backend, () -> {
                    var guard = Guard.of("Gate", wait -> wait.detail(null));
                    var caller = SchedulerWaiter.current();
                    caller.arm(Operation.cancellable("pass"));
                    caller.park(guard, SchedulerClock.NEVER);
                }))
                .hasMessage("the detail in the description of Gate#1 is null: leave out that call");
    }

    @OnEveryBackend
    void aCheckedFailureThatCannotDescribeItselfIsKept(Backend backend) {
        var mute = new Exception() {
            private static final long serialVersionUID = 1;

            @Override
            public String getMessage() {
                throw new UnsupportedOperationException();
            }
        };
        Body<Exception> failing = () -> {
            throw mute;
        };
        var thrown = catchThrowable(() -> Runs.run(backend, () -> go(failing).join()));
        assertThat(thrown).isInstanceOf(TaskFailedException.class);
        assertThat(thrown.getCause()).isSameAs(mute);
    }
}
