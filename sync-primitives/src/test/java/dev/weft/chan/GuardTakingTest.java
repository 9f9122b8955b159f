package dev.weft.chan;

import static dev.weft.chan.Select.selectNow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitNode;
import dev.weft.sync.Actor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which guards an operation takes, and in what order. A race would show a mistake here only now and then. */
class GuardTakingTest {
    @Test
    void everyOperationWaitsForTheChannelsGuard() {
        List<Consumer<Chan<Integer>>> operations = List.of(
                channel -> channel.trySend(1),
                Chan::tryReceive,
                Chan::size,
                Chan::close,
                channel -> selectNow(channel.sending(1)),
                channel -> selectNow(channel.receiving()));
        for (Consumer<Chan<Integer>> operation : operations) {
            var channel = Chan.<Integer>buffered(1);
            Actor caller;
            channel.guard.lock();
            try {
                caller = Actor.parked(() -> operation.accept(channel));
            } finally {
                channel.guard.unlock();
            }
            caller.join();
        }
    }

    @Test
    void aSelectTakesItsLastLookWithEveryGuardHeld() {
        List<Chan<Integer>> channels = List.of(Chan.unbuffered(), Chan.unbuffered());
        var heldUp = new ArrayList<Actor>();
        Case last = readyOnlyAtTheLastLook(() -> channels.forEach(each -> heldUp.add(Actor.parked(each::size))));

        int winner = selectNow(channels.get(1).receiving(), channels.get(0).receiving(), last);

        assertThat(winner).isEqualTo(2);
        assertThat(heldUp).hasSize(2).allSatisfy(Actor::join);
    }

    @Test
    void aWokenSelectWaitsForTheGuardOfACaseThatLost() {
        var winner = Chan.<Integer>unbuffered();
        var loser = Chan.<Integer>unbuffered();
        var selector = new CompletableFuture<Thread>();
        Actor caller = Actor.parked(() -> {
            selector.complete(Thread.currentThread());
            Select.select(winner.receiving(), loser.receiving());
        });
        Actor.yieldUntil(() -> selector.join().getState() == Thread.State.WAITING && !loser.receivers.isEmpty());
        loser.guard.lock();
        try {
            winner.send(1);
            // Only a wait for a guard is timed here.
            Actor.yieldUntil(() -> selector.join().getState() == Thread.State.TIMED_WAITING
                    || !selector.join().isAlive());
            assertThat(loser.receivers.isEmpty()).isFalse();
        } finally {
            loser.guard.unlock();
        }
        caller.join();
        assertThat(loser.receivers.isEmpty()).isTrue();
    }

    /** A case whose hint wrongly says no loses to every other ready case. One that says yes costs a guard. */
    @Test
    void aCaseLooksReadyExactlyWhenItIs() {
        var channel = Chan.<Integer>unbuffered();
        Selectable send = channel.sending(1).selectable;
        Selectable receive = channel.receiving().selectable;
        Supplier<List<Boolean>> hints = () -> List.of(send.mayBeReady(), receive.mayBeReady());
        assertThat(hints.get()).containsExactly(false, false);

        Actor receiver = Actor.parked(channel::receive);
        assertThat(hints.get()).containsExactly(true, false);
        receiver.cancelAndJoin();

        Actor sender = Actor.parked(() -> channel.send(1));
        assertThat(hints.get()).containsExactly(false, true);
        sender.cancelAndJoin();

        channel.close();
        assertThat(hints.get()).containsExactly(true, true);
    }

    @Test
    void guardsAreTakenInOneOrderHoweverTheCasesAreArranged() {
        var random = new Random(1);
        List<Case> all = new ArrayList<>(Stream.generate(Chan::unbuffered)
                .limit(3)
                .<Case>flatMap(channel -> Stream.of(channel.receiving(), channel.receiving()))
                .toList());
        for (int round = 0; round < 500; round++) {
            Collections.shuffle(all, random);
            Case[] cases = all.subList(0, random.nextInt(1, all.size() + 1)).toArray(Case[]::new);
            selectNow(cases);

            int[] order = GuardOrder.of(cases);

            assertThat(order)
                    .containsExactlyInAnyOrder(IntStream.range(0, cases.length).toArray());
            assertThat(Arrays.stream(order).mapToObj(i -> cases[i].guard).toList())
                    .isSorted();
            assertThat(GuardOrder.of(cases)).as("a kept select sorts only once").isSameAs(order);
        }
    }

    /** Like a case that becomes ready just after the select has read its hint. */
    private static Case readyOnlyAtTheLastLook(Runnable whenTried) {
        Guard guard = Guard.of("Latecomer");
        return Case.of(new Selectable() {
            @Override
            public Guard guard() {
                return guard;
            }

            @Override
            public Operation operation() {
                return Operation.cancellable("arrive");
            }

            @Override
            public boolean mayBeReady() {
                return false;
            }

            @Override
            public Outcome tryNow(WaitNode node) {
                whenTried.run();
                return Outcome.WOKEN;
            }

            @Override
            public void enqueue(WaitNode node) {
                throw new AssertionError("a ready case was queued");
            }

            @Override
            public void withdraw(WaitNode node) {
                throw new AssertionError("a case that was never queued was withdrawn");
            }
        });
    }
}
