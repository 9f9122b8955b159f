package dev.weft.races;

import static dev.weft.races.Racing.failure;
import static dev.weft.races.Racing.options;
import static dev.weft.races.Racing.passes;
import static dev.weft.races.Racing.together;
import static dev.weft.races.Racing.twice;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.DeadlockException;
import dev.weft.test.Exploration;
import dev.weft.testing.WithAgent;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** Bugs that have no data race, and need a switch at the right place. */
@WithAgent
class ChoicePointsTest {
    private static final Object FIRST = new Object();
    private static final Object SECOND = new Object();

    interface Balance {
        int get();

        void set(int value);
    }

    static final class Account implements Balance {
        volatile int visits;
        private int balance;

        @Override
        public synchronized int get() {
            return balance;
        }

        @Override
        public synchronized void set(int value) {
            balance = value;
        }

        synchronized void pay(Account other) {
            other.set(balance);
        }
    }

    private static void addTwice(IntSupplier get, IntConsumer set) {
        twice(() -> set.accept(get.getAsInt() + 1));
        assertThat(get.getAsInt()).as("the lost update").isEqualTo(2);
    }

    @Test
    void anUpdateOfAnAtomicIsLost() {
        assertThat(failure(options().exhaustive(1), () -> {
                    var number = new AtomicInteger();
                    addTwice(number::get, number::set);
                }))
                .hasMessageContainingAll(
                        "the lost update", "calls AtomicInteger.get", "about to call AtomicInteger.set");
    }

    @Test
    void anUpdateOfAVolatileIsLost() {
        assertThat(failure(() -> {
                    var account = new Account();
                    addTwice(() -> account.visits, value -> account.visits = value);
                }))
                .hasMessageContainingAll("the lost update", "reads Account.visits");
    }

    @Test
    void anUpdateIsLostBetweenSynchronizedMethods() {
        assertThat(failure(() -> {
                    Balance account = new Account();
                    addTwice(account::get, account::set);
                }))
                .hasMessageContainingAll("the lost update", "is about to lock monitor of Account");
    }

    @Test
    void anUpdateIsLostBetweenSynchronizedMethodsBehindAProxy() {
        assertThat(failure(() -> {
                    var account = new Account();
                    var proxy = (Balance) Proxy.newProxyInstance(
                            Balance.class.getClassLoader(),
                            new Class<?>[] {Balance.class},
                            (_, method, arguments) -> method.invoke(account, arguments));
                    addTwice(proxy::get, proxy::set);
                }))
                .hasMessageContaining("the lost update");
    }

    @Test
    @SuppressWarnings("JdkObsolete") // its methods are synchronized
    void anUpdateIsLostBetweenCallsOnTheJdksSafeCollections() {
        assertThat(failure(() -> {
                    var map = new ConcurrentHashMap<String, Integer>();
                    addTwice(() -> map.getOrDefault("x", 0), value -> map.put("x", value));
                }))
                .hasMessageContaining("the lost update");
        assertThat(failure(() -> {
                    var vector = new Vector<>(List.of(0));
                    addTwice(() -> vector.get(0), value -> vector.set(0, value));
                }))
                .hasMessageContaining("the lost update");
    }

    @Test
    void aSynchronizedListChangesUnderItsIterator() {
        assertThat(failure(() -> {
                    var list = Collections.synchronizedList(new ArrayList<>(List.of(1, 2)));
                    together(() -> list.add(3), () -> {
                        for (int each : list) assertThat(each).isPositive();
                    });
                }))
                .hasCauseInstanceOf(ConcurrentModificationException.class);
    }

    @Test
    void aCycleOfSynchronizedMethodsIsADeadlock() {
        assertThat(failure(() -> {
                    var one = new Account();
                    var other = new Account();
                    together(() -> one.pay(other), () -> other.pay(one));
                }))
                .hasCauseInstanceOf(DeadlockException.class)
                .hasMessageContainingAll("Cycle: ", "monitor of Account", "held by \"a\"", "held by \"b\"");
    }

    private static void nest(Object outer, Object inner) {
        synchronized (outer) {
            synchronized (inner) {
                assertThat(Thread.holdsLock(outer)).isTrue();
            }
        }
    }

    @Test
    void aDeadlockLeavesNoStaticMonitorHeld() {
        assertThat(failure(() -> together(() -> nest(FIRST, SECOND), () -> nest(SECOND, FIRST))))
                .hasCauseInstanceOf(DeadlockException.class);
        passes(() -> twice(() -> nest(FIRST, SECOND)));
    }

    private static Exploration countExhaustively(int times) {
        return options().exhaustive(1).explore(() -> {
            var number = new AtomicInteger();
            twice(() -> {
                for (int i = 0; i < times; i++) number.incrementAndGet();
            });
        });
    }

    @Test
    void aSearchThatSkippedPassesOfALoopIsNotExhausted() {
        assertThat(countExhaustively(32).exhausted()).isTrue();
        Exploration longer = countExhaustively(40);
        assertThat(longer.exhausted()).isFalse();
        assertThat(longer.toString()).contains("only some passes of the loop at ChoicePointsTest.java:");
    }

    @Test
    void aSpinThatNobodyEndsReachesTheStepLimit() {
        assertThat(failure(options().stepLimit(2_000), () -> {
                    var account = new Account();
                    together(() -> {
                        while (account.visits == 0) Thread.onSpinWait();
                    });
                }))
                .hasMessageContainingAll("has not returned after 2,000 steps", "calls Thread.onSpinWait");
    }
}
