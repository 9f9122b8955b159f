package dev.weft.chan;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.sync.Answer.parkAsking;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class CaseTest {
    @Test
    void aCaseReportsOnlyItsLastSelect() {
        var channel = Chan.<String>buffered(1).named("jobs");
        var receive = channel.receiving();
        assertThatIllegalStateException().isThrownBy(receive::value).withMessageContainingAll("jobs", "won()");
        channel.send("a");
        select(receive);
        assertThat(receive.ok()).isTrue();
        assertThat(List.of(receive.value(), receive.value())).containsExactly("a", "a");
        assertThat(selectNow(receive)).isEqualTo(NONE);
        assertThat(receive.won()).isFalse();
        assertThatIllegalStateException().isThrownBy(receive::ok);
        assertThatIllegalStateException().isThrownBy(receive::value);
    }

    @Test
    void aDisabledCaseLosesItsLastResult() {
        Case ready = SelectTest.ready();
        select(ready);
        ready.enable(false);
        assertThat(selectNow(ready)).isEqualTo(NONE);
        assertThat(ready.won()).isFalse();
    }

    @OnEveryBackend
    void aSelectThatIsCancelledOnEntryHasNoWinner(Backend backend) {
        Runs.run(
                backend,
                () -> go(() -> {
                            Case ready = SelectTest.ready();
                            select(ready);
                            Task.current().cancel();
                            assertThatThrownBy(() -> selectNow(ready)).isInstanceOf(CancellationException.class);
                            assertThat(ready.won()).isFalse();
                        })
                        .join());
    }

    @Test
    void aSendCaseNeedsAValueUnlessDisabledAndKeepsIt() {
        var channel = Chan.<String>unbounded();
        var send = channel.sending();
        assertThatIllegalStateException().isThrownBy(() -> select(send)).withMessageContaining("set(value)");
        send.enable(false);
        assertThat(selectNow(send)).isEqualTo(NONE);
        send.enable(true);
        send.set("a");
        select(send);
        select(send);
        send.set("b");
        select(send);
        assertThat(channel.asBlockingQueue()).containsExactly("a", "a", "b");
    }

    @Test
    void nullsAndRepeatedCasesAreRefusedBeforeAnythingIsConsumed() {
        var channel = Chan.<String>buffered(1);
        channel.send("kept");
        var receive = channel.receiving();
        assertThatNullPointerException().isThrownBy(() -> select(receive, null)).withMessageContaining("case 1");
        assertThatNullPointerException().isThrownBy(() -> select((Case[]) null));
        assertThatNullPointerException().isThrownBy(() -> selectWithin(null, receive));
        assertThatNullPointerException().isThrownBy(() -> Case.of(null));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> select(receive, SelectTest.idle(), receive, null))
                .withMessageContaining("twice");
        select(receive);
        assertThat(receive.value()).isEqualTo("kept");
    }

    @Everywhere
    void aCaseInAParkedSelectIsRefusedToOthersAndStillWorks(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered().named("jobs");
            var send = channel.sending("a");
            var selector = parkAsking(() -> select(SelectTest.idle(), send));
            List<Runnable> misuses = List.of(() -> selectNow(send), () -> send.set("b"), () -> send.enable(false));
            for (Runnable misuse : misuses) {
                assertThatIllegalStateException().isThrownBy(misuse::run).withMessageContainingAll("jobs", "in use");
            }
            assertThat(channel.receive()).isEqualTo("a");
            assertThat(selector.value()).isOne();
            assertThat(selectNow(send)).isEqualTo(NONE);
        });
    }

    @Everywhere
    void changingTheArrayUnderAParkedSelectLeavesNothingQueued(Stage stage) {
        stage.run(() -> {
            var replaced = Chan.<String>unbuffered();
            var signal = new Signal();
            Case[] cases = {replaced.receiving(), signal.awaiting()};
            var selector = parkAsking(() -> select(cases));
            cases[0] = SelectTest.idle();
            signal.fire();
            assertThat(selector.value()).isOne();
            assertThat(replaced.receivers.isEmpty()).isTrue();
        });
    }

    @Everywhere
    void casesMayBeRegroupedAndReorderedBetweenSelects(Stage stage) {
        stage.run(() -> {
            var twice = Chan.<String>unbuffered();
            var pool = new ArrayList<>(
                    List.of(twice.receiving(), twice.sending("x"), SelectTest.idle(), SelectTest.idle()));
            var random = new SplittableRandom(1);
            for (int i = 0; i < 200; i++) {
                Collections.shuffle(pool, random);
                assertThat(selectNow(pool.subList(0, 1 + i % 4).toArray(Case[]::new)))
                        .isEqualTo(NONE);
            }
        });
    }

    @Everywhere
    void aUsersPrimitiveIsACaseLikeAnyOther(Stage stage) {
        stage.run(() -> {
            var door = new Door();
            int[] wins =
                    SelectTest.countWins(2000, Case.of(door), Case.of(door), SelectTest.ready(), SelectTest.ready());
            assertThat(wins[2])
                    .as("cases with a wrong hint favour no neighbour")
                    .isBetween(850, 1150);
            var selector = parkAsking(() -> select(SelectTest.idle(), Case.of(door)));
            door.open();
            assertThat(selector.value()).isOne();
        });
    }

    @Everywhere
    void aSelectableThatThrowsLeavesTheOtherCasesAndTheCallerUsable(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered();
            var receive = channel.receiving();
            var bug = new ArithmeticException();
            Case broken = Case.of(new Door() {
                @Override
                public void enqueue(WaitNode node) {
                    throw bug;
                }
            });
            assertThatThrownBy(() -> select(receive, broken)).isSameAs(bug);
            assertThat(channel.receivers.isEmpty()).isTrue();
            assertThat(channel.trySend("nobody waits")).isFalse();
            assertThat(selectWithin(ofMillis(1), receive)).isEqualTo(NONE);
        });
    }

    /** Gives no hint, and has its waiters look again instead of handing anything over. */
    private static class Door implements Selectable {
        private final Guard guard = Guard.of("Door");
        private final WaitQueue waiters = new WaitQueue(guard);
        private boolean open;

        void open() {
            guard.lock();
            open = true;
            WaitNode batch = waiters.claimAll(Outcome.RETRY);
            guard.unlock();
            if (batch != null) batch.ready();
        }

        @Override
        public Guard guard() {
            return guard;
        }

        @Override
        public Operation operation() {
            return Operation.cancellable("enter");
        }

        @Override
        public Outcome tryNow(WaitNode node) {
            return open ? Outcome.WOKEN : null;
        }

        @Override
        public void enqueue(WaitNode node) {
            waiters.add(node);
        }

        @Override
        public void withdraw(WaitNode node) {
            waiters.remove(node);
        }
    }
}
