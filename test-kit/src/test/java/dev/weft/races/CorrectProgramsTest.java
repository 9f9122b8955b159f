package dev.weft.races;

import static dev.weft.races.Racing.options;
import static dev.weft.races.Racing.passes;
import static dev.weft.races.Racing.together;
import static dev.weft.races.Racing.twice;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Body;
import dev.weft.Weft;
import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.sync.Mutex;
import dev.weft.testing.WithAgent;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import org.junit.jupiter.api.Test;

/** Each of these shares plain data between tasks, and synchronizes in its own way. */
@WithAgent
class CorrectProgramsTest {
    static final class Box {
        volatile boolean ready;
        int value;

        synchronized void add() {
            value++;
        }

        synchronized void addAndThrow() {
            add();
            throw new IllegalStateException();
        }
    }

    private static void holding(Lock lock, Runnable section) {
        lock.lock();
        try {
            section.run();
        } finally {
            lock.unlock();
        }
    }

    @Test
    void aMonitorThatIsReenteredAndLeftByAnException() {
        passes(() -> {
            var box = new Box();
            twice(() -> {
                try {
                    synchronized (box) {
                        box.addAndThrow();
                    }
                } catch (IllegalStateException _) {
                    box.add();
                }
            });
            assertThat(box.value).isEqualTo(4);
        });
    }

    @Test
    void aMonitorThatTheJdkTakesForTheCaller() {
        passes(() -> {
            var list = Collections.synchronizedList(new ArrayList<>(List.of(1)));
            var box = new Box();
            Runnable add = () -> {
                synchronized (list) {
                    box.value++;
                }
            };
            together(add::run, () -> list.forEach(_ -> add.run()), add::run);
            assertThat(box.value).isEqualTo(3);
        });
    }

    @Test
    void aQueueBuiltOnWaitAndNotify() {
        passes(options().jdkThreads(), () -> {
            var queue = new ArrayDeque<Integer>();
            Body<?> take = () -> {
                synchronized (queue) {
                    while (queue.isEmpty()) TimeUnit.HOURS.timedWait(queue, 1);
                    queue.remove();
                }
            };
            Body<?> put = () -> {
                synchronized (queue) {
                    queue.add(1);
                    queue.notifyAll();
                }
            };
            together(take, take, put, put);
            assertThat(Weft.now()).hasToString("2000-01-01T00:00:00Z");
        });
    }

    @Test
    void theJdksLocks() {
        passes(() -> {
            var box = new Box();
            var lock = new ReentrantLock();
            twice(() -> holding(lock, () -> box.value++));
            var shared = new ReentrantReadWriteLock();
            Body<?> read =
                    () -> holding(shared.readLock(), () -> assertThat(box.value).isBetween(2, 3));
            together(read, () -> holding(shared.writeLock(), () -> box.value++), read);
        });
    }

    @Test
    void anOptimisticReadThatIsValidated() {
        passes(() -> {
            var lock = new StampedLock();
            int[] pair = new int[2];
            together(
                    () -> {
                        long stamp = lock.writeLock();
                        pair[0] = 1;
                        pair[1] = 1;
                        lock.unlockWrite(stamp);
                    },
                    () -> {
                        long stamp = lock.tryOptimisticRead();
                        int first = pair[0];
                        if (!lock.validate(stamp)) return;
                        int second = pair[1];
                        if (lock.validate(stamp)) assertThat(first).isEqualTo(second);
                    });
        });
    }

    @Test
    void aSubclassThatMakesAJdkClassSafe() {
        passes(() -> {
            var format = new SimpleDateFormat("yyyy", Locale.ROOT) {
                @Override
                public synchronized Date parse(String text, ParsePosition position) {
                    return super.parse(text, position);
                }
            };
            twice(() -> format.parse("1999"));
        });
    }

    @Test
    void aConcurrentMapThatRunsTheUsersCode() {
        passes(() -> {
            var map = new ConcurrentHashMap<String, List<Integer>>();
            twice(() -> map.compute("x", (_, old) -> {
                List<Integer> list = old == null ? new ArrayList<>() : old;
                list.add(1);
                return list;
            }));
            assertThat(map.get("x")).hasSize(2);
        });
    }

    @Test
    void futuresExecutorsAndQueues() {
        passes(options().jdkThreads(), () -> {
            var box = new Box();
            var queue = new ArrayBlockingQueue<Box>(1);
            try (var pool = Executors.newFixedThreadPool(2)) {
                box.value++;
                pool.submit(() -> box.value++).get();
                var taken = pool.submit(() -> queue.take().value++);
                CompletableFuture.runAsync(() -> box.value++, pool)
                        .thenRunAsync(() -> box.value++)
                        .join();
                queue.put(box);
                assertThat(taken.get()).isEqualTo(4);
            }
        });
    }

    @Test
    void aVolatileFlagThatIsSpunOn() {
        passes(() -> {
            var box = new Box();
            together(
                    () -> {
                        int spins = 0;
                        while (!box.ready) spins++;
                        assertThat(box.value).as("after %d spins", spins).isOne();
                    },
                    () -> {
                        box.value = 1;
                        box.ready = true;
                    });
        });
    }

    @Test
    void aSpinLock() {
        passes(() -> {
            var box = new Box();
            var locked = new AtomicBoolean();
            twice(() -> {
                while (!locked.compareAndSet(false, true)) Thread.onSpinWait();
                box.value++;
                locked.set(false);
            });
            assertThat(box.value).isEqualTo(2);
        });
    }

    @Test
    void aLoopLongerThanTheStepLimit() {
        assertThat(options().runs(3).explore(() -> {
                    var number = new AtomicInteger();
                    twice(() -> {
                        for (int i = 0; i < 200_000; i++) number.incrementAndGet();
                    });
                    assertThat(number).hasValue(400_000);
                }))
                .hasToString("3 schedules passed");
    }

    @Test
    void differentElementsAndEntries() {
        passes(() -> {
            int[] array = new int[2];
            var list = new ArrayList<>(List.of(0, 0));
            var map = new HashMap<>(Map.of(0, 0, 1, 0, 2, 0));
            var next = new AtomicInteger();
            twice(() -> {
                int own = next.getAndIncrement();
                array[own] = list.size();
                list.set(own, list.get(own) + 1);
                map.put(own, map.get(own) + map.computeIfAbsent(2, _ -> 1));
            });
        });
    }

    static final class Holder {
        static final Box BOX = new Box();

        static {
            for (int i = 0; i < 3; i++) BOX.add();
        }

        private Holder() {}
    }

    @Test
    void aClassInitializerWhichOnlyTheFirstRunHas() {
        assertThat(options()
                        .exhaustive(1)
                        .explore(() -> twice(() -> assertThat(Holder.BOX.value).isEqualTo(3)))
                        .exhausted())
                .isTrue();
    }

    @Test
    void weftsPrimitives() {
        passes(() -> {
            var box = new Box();
            var mutex = new Mutex();
            var handOver = Chan.<Box>buffered(1);
            twice(() -> {
                try (var _ = mutex.hold()) {
                    box.value++;
                }
            });
            together(() -> handOver.receive().value++, () -> {
                box.value++;
                handOver.send(box);
            });
        });
    }

    /** It keeps its state in another class, which knows nothing of the guard. */
    static final class Gate implements Selectable {
        private static final Operation PASS = Operation.cancellable("pass");
        private final Guard guard = Guard.of("Gate");
        private final WaitQueue waiters = new WaitQueue(guard);
        private final Box state = new Box();

        private boolean isOpen() {
            return state.value > 0;
        }

        void open() {
            WaitNode woken;
            guard.lock();
            try {
                state.add();
                woken = waiters.claimAll(Outcome.WOKEN);
            } finally {
                guard.unlock();
            }
            if (woken != null) woken.ready();
        }

        void pass() {
            SchedulerWaiter caller = SchedulerWaiter.checkpoint(PASS, guard);
            WaitNode node;
            guard.lock();
            try {
                if (isOpen()) return;
                node = caller.arm(PASS);
                waiters.add(node);
            } finally {
                guard.unlock();
            }
            waiters.await(node, SchedulerClock.NEVER);
        }

        @Override
        public Guard guard() {
            return guard;
        }

        @Override
        public Operation operation() {
            return PASS;
        }

        @Override
        public boolean mayBeReady() {
            return isOpen();
        }

        @Override
        public Outcome tryNow(WaitNode node) {
            return isOpen() ? Outcome.WOKEN : null;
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

    @Test
    void aPrimitiveOfTheUsersOwn() {
        passes(() -> {
            var gate = new Gate();
            var box = new Box();
            together(
                    () -> {
                        gate.pass();
                        assertThat(box.value).isOne();
                    },
                    () -> {
                        Select.select(Case.of(gate), Case.of(new Gate()));
                        assertThat(box.value).isOne();
                    },
                    () -> {
                        box.value = 1;
                        gate.open();
                    });
        });
    }
}
