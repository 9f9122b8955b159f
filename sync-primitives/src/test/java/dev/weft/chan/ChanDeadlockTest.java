package dev.weft.chan;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.testing.Runs.deadlockReport;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.sync.Actor;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ChanDeadlockTest {
    @OnEveryBackend
    void theReportSaysWhatStateTheChannelIsIn(Backend backend) {
        assertThat(deadlockReport(
                        backend, () -> Chan.<Integer>unbuffered().named("jobs").send(1)))
                .contains("Chan \"jobs\"", "no receiver");
        assertThat(deadlockReport(backend, () -> Chan.buffered(1).receive())).contains("Chan#", "empty");
        assertThat(deadlockReport(backend, () -> List.of(1, 2, 3).forEach(Chan.<Integer>buffered(2)::send)))
                .contains("full, capacity 2");
        assertThat(deadlockReport(backend, () -> new Signal().named("done").await()))
                .contains("Signal \"done\"", "not fired");
    }

    @OnEveryBackend
    void theReportSaysWhatWouldEndTheWait(Backend backend) {
        assertThat(deadlockReport(backend, () -> Chan.unbuffered().send(1))).contains("or add a buffer");
        assertThat(deadlockReport(backend, () -> Chan.unbuffered().receive())).contains("or close it");
        assertThat(deadlockReport(backend, () -> List.of(1, 2).forEach(Chan.<Integer>buffered(1)::send)))
                .contains("must keep receiving");
        assertThat(deadlockReport(backend, () -> Chan.nil().receive())).contains("(nil", "is never ready");
    }

    @Test
    void aChannelShowsItsName() {
        assertThat(Chan.unbuffered().named("jobs")).hasToString("Chan \"jobs\"");
    }

    @OnEveryBackend
    void aSelectIsReportedWithItsEnabledCases(Backend backend) {
        String report = deadlockReport(backend, () -> {
            Case off = Chan.unbuffered().named("ignored").receiving();
            off.enable(false);
            select(
                    Chan.unbuffered().named("in").receiving(),
                    off,
                    Chan.<Integer>unbuffered().named("out").sending(1));
        });
        assertThat(report).contains("Chan \"in\"", "Chan \"out\"").doesNotContain("ignored");
        assertThat(deadlockReport(backend, () -> select())).contains("select");
    }

    @OnEveryBackend
    void aNilChannelFromOutsideTheRunIsStillADeadlock(Backend backend) {
        var nil = Chan.<String>nil();
        assertThat(deadlockReport(backend, nil::receive)).contains("nil");
        assertThat(deadlockReport(backend, () -> select(nil.sending("x")))).contains("nil");
    }

    @OnEveryBackend
    void aDeadlineThatATaskWaitsForHoldsOffTheVerdictUntilItPasses(Backend backend) {
        Duration soon = ofMillis(5);
        List<Runnable> waits = List.of(
                () -> Chan.unbuffered().receiveWithin(soon),
                () -> selectWithin(soon),
                () -> Timer.after(soon).receive(),
                () -> select(SelectTest.idle(), Ticker.every(soon).receiving()),
                () -> {
                    var signal = new Signal();
                    Timer.afterFunc(soon, signal::fire);
                    signal.await();
                });
        for (Runnable wait : waits) {
            assertThat(deadlockReport(backend, () -> {
                        wait.run();
                        new Signal().named("afterwards").await();
                    }))
                    .contains("afterwards");
        }
    }

    @OnEveryBackend
    void timersThatNobodyWaitsOnHoldOffNothing(Backend backend) {
        assertThat(deadlockReport(backend, () -> {
                    var timer = Timer.after(ofHours(1));
                    Ticker.every(ofMillis(1)).receive();
                    timer.receiveWithin(ofMillis(1));
                    Timer.afterFunc(ofHours(1), () -> {}).stop();
                    new Signal().named("stuck").await();
                }))
                .contains("stuck");
    }

    @OnEveryBackend
    void stoppingATimerUnderItsReceiversIsADeadlock(Backend backend) {
        assertThat(deadlockReport(backend, () -> {
                    var timer = Timer.after(ofHours(1)).named("election");
                    awaitParked(go(timer::receive), go(() -> select(timer.receiving())));
                    timer.stop();
                    timer.receive();
                }))
                .contains("Timer \"election\"", "stopped");
    }

    @OnEveryBackend
    void theReportExplainsATimerThatHasNoValueToGive(Backend backend) {
        assertThat(deadlockReport(backend, () -> Timer.after(Duration.ZERO).forEach(_ -> {})))
                .contains("already received");
        assertThat(deadlockReport(
                        backend, () -> Timer.afterFunc(Duration.ZERO, () -> {}).receive()))
                .contains("afterFunc");
    }

    @OnEveryBackend
    void aThreadFromBeforeTheRunMaySendLateOnASharedChannel(Backend backend) {
        var channel = new CompletableFuture<Chan<String>>();
        var receiver = new CompletableFuture<Task>();
        Actor.outsider(() -> {
            awaitParked(receiver.join());
            channel.join().send("late");
        });
        assertThat(Runs.call(backend, () -> {
                    var late = Chan.<String>unbuffered().shared();
                    channel.complete(late);
                    receiver.complete(Task.current());
                    return late.receive();
                }))
                .isEqualTo("late");
    }

    @OnEveryBackend
    void aChannelThatAnOlderThreadHasSelectedOnIsOpen(Backend backend) {
        var channel = new CompletableFuture<Chan<String>>();
        var selected = new CompletableFuture<Integer>();
        var receiver = new CompletableFuture<Task>();
        Actor.outsider(() -> {
            selected.complete(Select.selectNow(channel.join().receiving()));
            awaitParked(receiver.join());
            channel.join().send("late");
        });
        assertThat(Runs.call(backend, () -> {
                    var late = Chan.<String>unbuffered();
                    channel.complete(late);
                    Weft.await(selected);
                    receiver.complete(Task.current());
                    return late.receive();
                }))
                .isEqualTo("late");
    }

    @OnEveryBackend
    void aSocketThatWasUsedAndClosedHidesNoDeadlock(Backend backend) {
        assertThat(deadlockReport(backend, () -> {
                    try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                            var client = new Socket(server.getInetAddress(), server.getLocalPort());
                            var accepted = server.accept()) {
                        client.getOutputStream().write(7);
                        assertThat(accepted.getInputStream().read()).isEqualTo(7);
                    }
                    Chan.unbuffered().named("silent").receive();
                }))
                .contains("silent");
    }
}
