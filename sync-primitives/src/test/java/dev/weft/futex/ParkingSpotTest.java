package dev.weft.futex;

import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static dev.weft.futex.WaitResult.MISMATCH;
import static dev.weft.futex.WaitResult.TIMED_OUT;
import static dev.weft.futex.WaitResult.WOKEN;
import static dev.weft.sync.Actor.joinAll;
import static dev.weft.sync.Actor.parked;
import static dev.weft.sync.Actor.start;
import static dev.weft.sync.Actor.together;
import static dev.weft.testing.Runs.run;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.sync.Actor;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnCarrierBackends;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ParkingSpotTest {
    private static final int ALL = Integer.MAX_VALUE;
    private static final VarHandle WORD = JAVA_INT.varHandle();

    private final MemorySegment memory = MemorySegment.ofArray(new long[512]);
    private final ParkingSpot spot = ParkingSpot.over(memory);

    private Actor waiterAt(long address) {
        return parked(() -> assertThat(spot.wait32(address, 0)).isEqualTo(WOKEN));
    }

    private Actor waiterWithMask(int mask) {
        return parked(() -> assertThat(spot.wait32(0, 0, mask)).isEqualTo(WOKEN));
    }

    @Everywhere
    void comparesExactlyItsOwnWidth(Stage stage) {
        stage.run(() -> {
            memory.set(JAVA_INT, 4, -1);
            assertThat(spot.wait32Within(0, 0, ofMillis(1))).isEqualTo(TIMED_OUT);
            assertThat(spot.wait32Within(4, -1, ofMillis(1))).isEqualTo(TIMED_OUT);
            assertThat(spot.wait32(4, 0)).isEqualTo(MISMATCH);
            assertThat(spot.wait64(0, 0)).isEqualTo(MISMATCH);
            assertThat(spot.wait64Within(0, memory.get(JAVA_LONG, 0), ofMillis(1)))
                    .isEqualTo(TIMED_OUT);
        });
    }

    @Everywhere
    void comparesBeforeItLooksAtTheDeadline(Stage stage) {
        stage.run(() -> {
            assertThat(spot.wait32Within(0, 1, ofHours(-1))).isEqualTo(MISMATCH);
            assertThat(spot.wait32Within(0, 0, ofHours(-1))).isEqualTo(TIMED_OUT);
            var waiter = parked(() -> assertThat(spot.wait64Within(0, 0, ofSeconds(Long.MAX_VALUE)))
                    .isEqualTo(WOKEN));
            assertThat(spot.wake(0, 1)).isOne();
            waiter.join();
        });
    }

    @Everywhere
    void aStoreThenAWakeIsNeverMissedAndPublishesEarlierWrites(Stage stage) {
        stage.run(() -> {
            int[] plain = {0};
            together(2, player -> () -> {
                for (int turn = player; turn < 2000; turn += 2) {
                    while ((int) WORD.getVolatile(memory, 0L) != turn) spot.wait32(0, turn - 1);
                    assertThat(plain[0]++).isEqualTo(turn);
                    WORD.setVolatile(memory, 0L, turn + 1);
                    spot.wake(0, 1);
                }
            });
        });
    }

    @Everywhere
    void aMismatchNeverUsesUpAWakeMeantForAParkedWaiter(Stage stage) {
        stage.run(() -> {
            var stop = new AtomicBoolean();
            var mismatcher = start(() -> {
                while (!stop.get()) assertThat(spot.wait32(0, 1)).isEqualTo(MISMATCH);
            });
            for (int i = 0; i < 30; i++) {
                var waiter = waiterAt(0);
                assertThat(spot.wake(0, 1)).isOne();
                waiter.join();
            }
            stop.set(true);
            mismatcher.join();
        });
    }

    @Everywhere
    void aStoreAloneWakesNobodyAndAWakeNeedsNoStore(Stage stage) {
        stage.run(() -> {
            var changed = waiterAt(0);
            var unchanged = waiterAt(4);
            memory.set(JAVA_INT, 0, 1);
            assertThat(spot.wake(4, 1)).isOne();
            unchanged.join();
            changed.assertParked();
            assertThat(spot.wake(0, 1)).isOne();
            changed.join();
        });
    }

    @Everywhere
    void wakesTheOldestAndALaterArrivalCannotTakeTheirPlace(Stage stage) {
        stage.run(() -> {
            Actor[] waiters = {waiterAt(0), waiterAt(0), waiterAt(0)};
            assertThat(spot.wake(0, 2)).isEqualTo(2);
            assertThat(spot.wait32Within(0, 0, ofMillis(1))).isEqualTo(TIMED_OUT);
            joinAll(waiters[0], waiters[1]);
            assertThat(spot.wake(0, ALL)).isOne();
            waiters[2].join();
        });
    }

    @Everywhere
    void aWakeOfNobodyIsNotRemembered(Stage stage) {
        stage.run(() -> {
            assertThat(spot.wake(0, ALL)).isZero();
            var waiter = waiterAt(0);
            assertThat(spot.wake(0, 0)).isZero();
            waiter.cancelAndJoin();
            assertThat(spot.wake(0, ALL)).isZero();
        });
    }

    @Everywhere
    void waitersThatLeaveFromAnyPlaceKeepTheRestInOrder(Stage stage) {
        stage.run(() -> {
            List<Actor> waiters = Stream.generate(() -> waiterAt(0)).limit(5).toList();
            for (int leaver : new int[] {2, 0, 4}) waiters.get(leaver).cancelAndJoin();
            for (int stayer : new int[] {1, 3}) {
                assertThat(spot.wake(0, 1)).isOne();
                waiters.get(stayer).join();
            }
        });
    }

    @Everywhere
    void wakesThatRaceWithTimeoutsAndCancelsAreCountedExactly(Stage stage) {
        stage.run(() -> {
            var endedAsWoken = new AtomicInteger();
            Body<?> waits = () -> {
                for (int i = 0; ; i++) {
                    if (spot.wait32Within(4L * (i % 2), 0, ofNanos(i % 50 * 1000L)) == WOKEN)
                        endedAsWoken.incrementAndGet();
                }
            };
            int woken = 0;
            for (int round = 0; round < 20; round++) {
                List<Actor> waiters = List.of(start(waits), start(waits), start(waits));
                for (int i = 0; woken < 5 * (round + 1); i++) {
                    woken += spot.wake(4L * (i % 2), 2);
                    yieldNow();
                }
                waiters.forEach(Actor::cancel);
                woken += spot.wake(0, ALL);
                waiters.forEach(Actor::cancelAndJoin);
            }
            assertThat(endedAsWoken).hasValue(woken);
        });
    }

    @Everywhere
    void aMaskSelectsWaitersAndTheOthersKeepTheirPlaces(Stage stage) {
        stage.run(() -> {
            var skipped = waiterWithMask(0b01);
            var topBit = waiterWithMask(Integer.MIN_VALUE | 0b10);
            var anyBit = waiterAt(0);
            var last = waiterWithMask(0b01);
            assertThat(spot.wake(0, 2, Integer.MIN_VALUE)).isEqualTo(2);
            joinAll(topBit, anyBit);
            assertThat(spot.wake(0, ALL, 0b10)).isZero();
            assertThat(spot.wake(0, 1)).isOne();
            skipped.join();
            last.cancelAndJoin();
        });
    }

    @Everywhere
    void bothWidthsShareOneQueueAtTheirExactAddress(Stage stage) {
        stage.run(() -> {
            var wide = parked(() -> spot.wait64(8, 0));
            var narrow = waiterAt(8);
            assertThat(spot.wake(12, ALL)).isZero();
            assertThat(ParkingSpot.over(memory).wake(8, ALL))
                    .as("in another space")
                    .isZero();
            assertThat(spot.wake(8, 1)).isOne();
            wide.join();
            narrow.cancelAndJoin();
        });
    }

    @OnCarrierBackends
    void manyAddressesAtOnceEachKeepTheirOwnWaiter(Backend backend) {
        run(backend, () -> {
            List<Actor> waiters =
                    IntStream.range(0, 1024).mapToObj(i -> waiterAt(4L * i)).toList();
            for (int i = 0; i < 1024; i++) {
                assertThat(spot.wake(4L * i, ALL)).isOne();
                waiters.get(i).join();
            }
        });
    }

    @Test
    void badArgumentsAreRefused() {
        for (long outside : new long[] {-4, memory.byteSize(), Long.MAX_VALUE - 3}) {
            assertThatThrownBy(() -> spot.wait32(outside, 0)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> spot.wake(outside, 1)).hasMessageContaining("is outside");
        }
        assertThatThrownBy(() -> spot.wait32(2, 0)).hasMessageContaining("multiple of 4");
        assertThatThrownBy(() -> spot.wake(2, 1)).hasMessageContaining("multiple of 4");
        assertThatThrownBy(() -> spot.wait64(4, 0)).hasMessageContaining("multiple of 8");
        assertThatThrownBy(() -> spot.wait64(0, 0, 0)).hasMessageContaining("mask of zero");
        assertThatThrownBy(() -> spot.wake(0, 1, 0)).hasMessageContaining("mask of zero");
        assertThatThrownBy(() -> spot.wake(0, -1)).hasMessageContaining("Integer.MAX_VALUE");
        assertThatThrownBy(() -> spot.wait32Within(0, 0, null)).hasMessageContaining("timeout is null");
        assertThatThrownBy(() -> ParkingSpot.over(null)).hasMessageContaining("needs the memory");
        assertThat(spot.wait32(memory.byteSize() - 4, 1)).isEqualTo(MISMATCH);
    }

    @Test
    void worksOverAByteArrayAndSurvivesItsArenaClosing() {
        assertThat(ParkingSpot.over(MemorySegment.ofArray(new byte[8])).wait64(0, 1))
                .isEqualTo(MISMATCH);
        ParkingSpot closed;
        try (var arena = Arena.ofShared()) {
            closed = ParkingSpot.over(arena.allocate(8));
        }
        assertThatThrownBy(() -> closed.wait32(0, 0)).isInstanceOf(IllegalStateException.class);
        assertThat(closed.wake(0, 1)).isZero();
    }

    @Test
    void aMillionAddressesThatComeAndGoLeaveTheHeapFlat() throws Exception {
        ForkedJvm.Result result = ForkedJvm.of(MillionAddresses.class)
                .withWeftFlags()
                .flags("-Xmx16m", "-XX:+UseSerialGC")
                .run();
        assertThat(result.stdout()).as(result.stderr()).isEqualToIgnoringWhitespace("500000 woken, 500000 timed out");
    }

    /** Runs in a heap that a few dozen bytes left behind for each address would overflow. */
    static final class MillionAddresses {
        private MillionAddresses() {}

        public static void main(String[] args) {
            var spot = ParkingSpot.over(MemorySegment.ofArray(new int[1_000_000]));
            int[] results = {0, 0};
            run(Backend.CONTINUATION, () -> {
                Task waiter = go(() -> {
                    for (long address = 0; address < 4_000_000; address += 8) {
                        if (spot.wait32(address, 0) == WOKEN) results[0]++;
                        if (spot.wait32Within(address + 4, 0, ofNanos(1)) == TIMED_OUT) results[1]++;
                    }
                });
                for (long address = 0; address < 4_000_000; address += 8) {
                    while (spot.wake(address, 1) == 0) yieldNow();
                }
                waiter.join();
            });
            System.out.println(results[0] + " woken, " + results[1] + " timed out");
        }
    }
}
