package dev.weft.tracing;

import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.tracing.Programs.traced;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.tracing.PageData.Lane;
import dev.weft.tracing.PageData.Span;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A trace says what happened, and keeps only so much of it. */
class TraceContentTest {
    private Path page;

    @BeforeEach
    void choosePage(@TempDir Path directory) {
        page = directory.resolve("trace.html");
    }

    @OnEveryBackend
    void aWaitSaysWhatItWasForAndWhoEndedIt(Backend backend) {
        traced(backend, page).name("kitchen").run(() -> {
            var orders = Chan.<String>unbuffered().named("orders");
            Task cook = go("cook", orders::receive);
            awaitParked(cook);
            orders.send("soup");
            cook.join();
        });

        PageData trace = PageData.of(page);
        assertThat(trace.scheduler()).isEqualTo("kitchen");
        assertThat(trace.backend()).isEqualTo(backend.name().toLowerCase(Locale.ROOT));
        assertThat(trace.ending()).isEqualTo("finished");
        assertThat(trace.dropped()).isZero();
        Lane cook = trace.task("cook");
        long main = trace.task("main").id();
        assertThat(cook.states()).containsExactly("ready", "running", "waiting", "ready", "running");
        Span wait = cook.waits().getFirst();
        assertThat(trace.textOf(wait)).isEqualTo("receive on Chan \"orders\"");
        assertThat(trace.wakeAt(wait.wake()).by()).isEqualTo(main);
        var spawn = trace.wakeAt(cook.spans().getFirst().from());
        assertThat(spawn.spawn()).isTrue();
        assertThat(spawn.by()).isEqualTo(main);
        assertThat(trace.marksOf("main")).contains("send on Chan \"orders\"");
    }

    @OnEveryBackend
    void aSelectListsItsCasesAndSaysThatItTimedOut(Backend backend) {
        traced(backend, page).run(() -> {
            var in = Chan.<Integer>unbuffered().named("in");
            var out = Chan.<Integer>unbuffered().named("out");
            Select.selectWithin(ofMillis(5), in.receiving(), out.sending(1));
        });

        PageData trace = PageData.of(page);
        Span wait = trace.task("main").waits().getFirst();
        assertThat(trace.textOf(wait)).isEqualTo("select on Chan \"in\" (receive) or Chan \"out\" (send)");
        assertThat(trace.primitives().get(wait.text())).containsExactly("Chan \"in\"", "Chan \"out\"");
        assertThat(wait.outcome()).isEqualTo("timed out");
    }

    @OnEveryBackend
    void aSleepElapsesAndOnlyAWaitOnAPrimitiveTimesOut(Backend backend) {
        traced(backend, page).run(() -> {
            Weft.sleep(ofMillis(20));
            Chan.unbuffered().named("sleep").receiveWithin(ofMillis(20));
        });

        assertThat(PageData.of(page).task("main").waits())
                .extracting(Span::outcome)
                .containsExactly("elapsed", "timed out");
    }

    @OnEveryBackend
    void aWaitIsCutAtTheStopAndOnlyItsRestIsWokenByTheUnwinding(Backend backend) {
        Settlement.trace(backend, page);

        PageData trace = PageData.of(page);
        assertThat(trace.tasks())
                .flatMap(Lane::spans)
                .noneMatch(span -> span.from() < trace.stop() && trace.stop() < span.to());
        var parts = trace.task("reader").waits().stream()
                .filter(wait -> trace.textOf(wait).equals("lock on Mutex \"stock\""))
                .toList();
        assertThat(parts.get(0))
                .extracting(Span::to, Span::outcome, Span::wake)
                .containsExactly(trace.stop(), null, null);
        assertThat(parts.get(1).from()).isEqualTo(trace.stop());
        assertThat(trace.wakeAt(parts.get(1).wake()).by())
                .isEqualTo(trace.task("writer").id());
    }

    @OnEveryBackend
    void anOrdinaryThreadThatEndsAWaitIsNamed(Backend backend) throws Exception {
        var door = new Signal();
        try (Scheduler scheduler = traced(backend, page).start()) {
            Task guest = scheduler.go("guest", door::await);
            awaitParked(guest);
            Thread.ofPlatform().name("porter").start(door::fire).join();
            guest.join();
        }

        PageData trace = PageData.of(page);
        var wake = trace.wakeAt(trace.task("guest").waits().getFirst().wake());
        assertThat(wake.by()).isNull();
        assertThat(trace.texts().get(wake.text())).isEqualTo("thread \"porter\"");
    }

    @Test
    void aWaitInTheJdkIsAStateOfItsOwn() throws Exception {
        traced(Backend.VIRTUAL, page).run(() -> {
            var latch = new CountDownLatch(1);
            go(latch::countDown);
            latch.await();
        });

        assertThat(PageData.of(page).task("main").states()).containsSequence("running", "jdk", "ready", "running");
    }

    @OnEveryBackend
    void timeThatATaskHogsIsItsOwnEvenAfterABurstOfEvents(Backend backend) {
        var hogged = new AtomicLong();
        traced(backend, page).run(() -> {
            Programs.pingPong(5_000);
            Task hog = go("hog", () -> {
                long start = System.nanoTime();
                while (hogged.get() < 20_000_000) hogged.set(System.nanoTime() - start);
            });
            hog.join();
        });

        PageData trace = PageData.of(page);
        Span turn = trace.task("hog").spans().getLast();
        assertThat(turn.state()).isEqualTo("running");
        assertThat(trace.nanosOf(turn)).isGreaterThanOrEqualTo(hogged.get());
    }

    @Test
    void inThreadsModeAWakeUpAfterLongWorkHasItsOwnTime() {
        var worked = new AtomicLong();
        traced(Backend.THREADS, page).run(() -> {
            var result = Chan.<Integer>unbuffered();
            Task reader = go("reader", result::receive);
            awaitParked(reader);
            Programs.pingPong(5_000);
            long start = System.nanoTime();
            while (worked.get() < 20_000_000) worked.set(System.nanoTime() - start);
            result.send(1);
            reader.join();
        });

        PageData trace = PageData.of(page);
        long lastOfBurst =
                trace.times().get(trace.task("echo").spans().getLast().to());
        long woken = trace.times().get(trace.task("reader").waits().getFirst().wake());
        assertThat(woken - lastOfBurst).isGreaterThanOrEqualTo(worked.get());
    }

    @OnEveryBackend
    void aSendComesBeforeItsReceiveEvenIfTheSenderThenWorksOn(Backend backend) {
        var received = new AtomicBoolean();
        traced(backend, page).run(() -> {
            var mail = Chan.<Integer>buffered(1).named("mail");
            var sent = new AtomicBoolean();
            Task reader = go("reader", () -> {
                while (!sent.get()) letOthersRun(backend);
                mail.receive();
                received.set(true);
            });
            var busy = new Mutex();
            for (int i = 0; i < 20_001; i++) busy.tryLock();
            mail.send(1);
            sent.set(true);
            while (!received.get()) letOthersRun(backend);
            reader.join();
        });

        PageData trace = PageData.of(page);
        assertThat(stepOf("send on Chan \"mail\"", trace)).isLessThan(stepOf("receive on Chan \"mail\"", trace));
    }

    /** With no event in threads mode. */
    private static void letOthersRun(Backend backend) {
        if (!Runs.takesTurns(backend)) Thread.onSpinWait();
        else yieldNow();
    }

    private static int stepOf(String operation, PageData trace) {
        return trace.tasks().stream()
                .flatMap(lane -> lane.marks().stream())
                .filter(mark -> trace.texts().get(mark.text()).equals(operation))
                .findAny()
                .orElseThrow()
                .step();
    }

    @OnEveryBackend
    void amongManyTasksEachWaitIsEndedByItsPartnerWhileThatRuns(Backend backend) {
        int pairs = 40;
        traced(backend, page).run(() -> {
            var all = new ArrayList<Task>();
            for (int pair = 0; pair < pairs; pair++) {
                var line = Chan.<Integer>unbuffered();
                all.add(go("sender-" + pair, () -> IntStream.range(0, 100).forEach(line::send)));
                all.add(go("receiver-" + pair, () -> IntStream.range(0, 100).forEach(_ -> line.receive())));
            }
            all.forEach(Task::join);
        });

        PageData trace = PageData.of(page);
        for (int pair = 0; pair < pairs; pair++) {
            Lane sender = trace.task("sender-" + pair);
            Lane receiver = trace.task("receiver-" + pair);
            assertThat(sender.waits().size() + receiver.waits().size()).isEqualTo(100);
            assertWaitsAreEndedBy(receiver, sender, trace);
            assertWaitsAreEndedBy(sender, receiver, trace);
        }
    }

    private static void assertWaitsAreEndedBy(Lane waker, Lane woken, PageData trace) {
        for (Span wait : woken.waits()) {
            int step = wait.wake();
            assertThat(trace.wakeAt(step).by()).isEqualTo(waker.id());
            assertThat(step).isLessThanOrEqualTo(wait.to());
            assertThat(waker.spans())
                    .filteredOn(span -> span.from() < step && step <= span.to())
                    .extracting(Span::state)
                    .containsExactly("running");
        }
    }

    @OnEveryBackend
    void aWaitWhoseBeginningWasDroppedHasItsTrueTextOrNone(Backend backend) {
        for (int capacity = 20; capacity < 30; capacity++) {
            Scheduler.builder().backend(backend).trace(page, capacity).run(() -> Programs.pingPong(2_000));

            assertThat(PageData.of(page).texts())
                    .allMatch(text -> text.matches("(send|receive) on Chan \"p[io]ng\"|join.*"));
        }
    }

    @OnCarrierBackends
    void aHostedSchedulerIsTracedAcrossItsPumps(Backend backend) {
        try (Scheduler scheduler = traced(backend, page).hosted()) {
            var cue = new Signal();
            scheduler.go("actor", cue::await);
            scheduler.go("extra", () -> Chan.unbuffered().named("never").receive());
            scheduler.pump(ofSeconds(10));
            cue.fire();
            scheduler.pump(ofSeconds(10));
        }

        PageData trace = PageData.of(page);
        assertThat(trace.task("actor").states()).containsExactly("ready", "running", "waiting", "ready", "running");
        assertThat(trace.waits()).extracting(PageData.Wait::primitive).containsExactly("Chan \"never\"");
    }

    @OnEveryBackend
    void aDeadlockIsWrittenWithItsCycle(Backend backend) {
        Programs.dine(traced(backend, page));

        PageData trace = PageData.of(page);
        assertThat(trace.ending()).isEqualTo("deadlock");
        assertThat(trace.message()).startsWith("all tasks are asleep - deadlock!");
        assertThat(trace.cycles()).hasSize(1);
        assertThat(trace.cycles().getFirst()).hasSize(5);
        for (int seat = 0; seat < 5; seat++) {
            PageData.Step step = trace.cycles().getFirst().get(seat);
            PageData.Wait wait = trace.waits().get(step.waitIndex());
            int next = (seat + 1) % 5;
            assertThat(step.task()).isEqualTo(trace.task("philosopher-" + seat).id());
            assertThat(wait.primitive()).isEqualTo("Mutex \"fork-" + next + "\"");
            assertThat(wait.blockers())
                    .extracting(PageData.Blocker::task)
                    .containsExactly(trace.task("philosopher-" + next).id());
            assertThat(wait.waiters().getFirst().site()).contains("Programs.java:");
        }
    }

    @OnEveryBackend
    void aFailureIsWrittenWithItsStackAndMarkedOnItsTask(Backend backend) {
        var failure = new IllegalStateException("out of soup");
        assertThatThrownBy(() -> traced(backend, page).run(() -> {
                    go("cook", () -> {
                        throw failure;
                    });
                    new Signal().await();
                }))
                .isSameAs(failure);

        PageData trace = PageData.of(page);
        assertThat(trace.ending()).isEqualTo("failure");
        assertThat(trace.message()).startsWith(failure.toString()).contains("TraceContentTest.java:");
        assertThat(trace.marksOf("cook")).containsExactly(failure.toString());
        assertThat(trace.task("cook").marks().getFirst().failure()).isTrue();
    }

    @OnEveryBackend
    void aFailureThatCannotDescribeItselfGoesByItsClass(Backend backend) {
        class Speechless extends RuntimeException {
            private static final long serialVersionUID = 1;

            @Override
            public String getMessage() {
                throw new UnsupportedOperationException();
            }
        }
        assertThatThrownBy(() -> traced(backend, page).run(() -> {
                    throw new Speechless();
                }))
                .isInstanceOf(Speechless.class);

        assertThat(PageData.of(page).message()).isEqualTo(Speechless.class.getName());
    }

    @Test
    void aLongFailureIsNotCutInsideACharacter() {
        for (String shift : new String[] {"", " "}) {
            var failure = new IllegalStateException(shift + "\ud83d\ude00".repeat(1_000));
            assertThatThrownBy(() -> traced(Backend.VIRTUAL, page).run(() -> {
                        throw failure;
                    }))
                    .isSameAs(failure);

            assertThat(PageData.of(page).marksOf("main").getFirst()).endsWith("\ud83d\ude00...");
        }
    }

    @OnEveryBackend
    void spansFollowEachOtherAndTimeNeverGoesBack(Backend backend) {
        traced(backend, page).run(() -> Programs.pingPong(500));

        PageData trace = PageData.of(page);
        assertThat(trace.times()).hasSize(trace.events() + 1).isSorted();
        assertThat(trace.marksOf("echo")).hasSize(1_000);
        for (Lane lane : trace.tasks()) {
            int step = lane.spans().getFirst().from();
            for (Span span : lane.spans()) {
                assertThat(span.from()).isEqualTo(step);
                assertThat(span.to()).isBetween(step, trace.events());
                step = span.to();
            }
            assertThat(lane.waits()).allSatisfy(wait -> assertThat(wait.wake()).isNotNull());
        }
    }

    @OnEveryBackend
    void aFullBufferKeepsTheNewestEventsAndCountsTheRest(Backend backend) {
        // Sizes on either side of the buffer's own unit of 1,024.
        for (int capacity : new int[] {2, 100, 1_024, 1_025, 3_000}) {
            Scheduler.builder().backend(backend).trace(page, capacity).run(() -> {
                for (int i = 0; i < 5_000; i++) new Mutex().named("m" + i).tryLock();
            });

            PageData trace = PageData.of(page);
            // Beside the operations: main's spawn, start and end, and the stop.
            assertThat(trace.events()).isEqualTo(capacity);
            assertThat(trace.dropped()).isEqualTo(5_004 - capacity);
            assertThat(trace.marksOf("main"))
                    .map(text -> Integer.valueOf(text.replaceAll("\\D", "")))
                    .isEqualTo(IntStream.range(5_002 - capacity, 5_000).boxed().toList());
        }
    }

    @OnEveryBackend
    void aTaskThatParkedBeforeTheOldestEventStillShowsItsWait(Backend backend) {
        Scheduler.builder().backend(backend).trace(page, 100).run(() -> {
            awaitParked(go("forgotten", () -> Chan.unbuffered().named("old").receive()));
            Programs.pingPong(200);
        });

        PageData trace = PageData.of(page);
        Span wait = trace.task("forgotten").spans().getFirst();
        assertThat(wait.from()).isZero();
        assertThat(trace.textOf(wait)).isEqualTo("receive on Chan \"old\"");
    }

    @OnEveryBackend
    void unwindingDoesNotPushOutWhatLedToTheStop(Backend backend) {
        var scheduler = Scheduler.builder().backend(backend).trace(page, 100);
        assertThatThrownBy(() -> scheduler.run(() -> {
                    try {
                        Chan.unbuffered().named("culprit").receive();
                    } finally {
                        for (int i = 0; i < 1_000; i++) new Mutex().tryLock();
                    }
                }))
                .isInstanceOf(DeadlockException.class);

        PageData trace = PageData.of(page);
        assertThat(trace.marksOf("main")).containsExactly("receive on Chan \"culprit\"");
        assertThat(trace.stop()).isEqualTo(trace.events() - 1);
    }

    @OnCarrierBackends
    void tracingLeavesTheOrderOfTasksAlone(Backend backend) {
        assertThat(order(traced(backend, page)))
                .isEqualTo(order(Scheduler.builder().backend(backend)));
    }

    private static String order(Scheduler.Builder scheduler) {
        var order = new StringBuilder();
        scheduler.run(() -> {
            var queue = Chan.<Integer>buffered(700);
            for (String name : new String[] {"a", "b", "c"}) {
                go(() -> {
                    for (int i = 0; i < 1_000; i++) {
                        queue.send(i);
                        order.append(name);
                        if (i % 900 == 0) yieldNow();
                    }
                });
            }
            for (int i = 0; i < 3_000; i++) order.append(queue.receive() % 10);
        });
        return order.toString();
    }
}
