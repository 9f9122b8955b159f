package dev.weft.reports;

import static dev.weft.reports.LockPrograms.Kind.FAIR;
import static dev.weft.reports.LockPrograms.Kind.MONITOR;
import static dev.weft.reports.LockPrograms.Kind.MUTEX;
import static dev.weft.reports.LockPrograms.Kind.READ_BEHIND_WRITE;
import static dev.weft.reports.LockPrograms.Kind.REENTRANT;
import static dev.weft.reports.LockPrograms.Kind.WRITE;
import static dev.weft.reports.LockPrograms.Runner.OTHER_SCHEDULER;
import static dev.weft.reports.LockPrograms.Runner.PLATFORM_THREAD;
import static dev.weft.reports.LockPrograms.Runner.TASK;
import static dev.weft.reports.LockPrograms.Runner.VIRTUAL_THREAD;
import static java.util.concurrent.TimeUnit.HOURS;

import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.sync.Mutex;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Programs that use the JDK's locks and never end. Some are deadlocks, and the rest only look like one. */
@SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop"}) // They hold and wait for ever on purpose.
final class LockPrograms {
    /** What a program cannot be seen or run without. */
    enum Need {
        FLAG,
        THREAD_PER_TASK
    }

    /** The members of its cycle are called "a", "b" and so on. A look-alike has none. */
    record Program(String name, int members, List<Need> needs, Consumer<Stage> start) {}

    /** Where a program runs. */
    record Stage(Scheduler scheduler, Supplier<Scheduler> another) {
        void go(Runner runner, String name, Body<Exception> body) {
            Runnable unchecked = () -> {
                try {
                    body.run();
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            };
            switch (runner) {
                case TASK -> scheduler.go(name, body);
                case OTHER_SCHEDULER -> another.get().go(name, body);
                case PLATFORM_THREAD -> Thread.ofPlatform().name(name).start(unchecked);
                case VIRTUAL_THREAD -> Thread.ofVirtual().name(name).start(unchecked);
            }
        }
    }

    enum Runner {
        TASK,
        OTHER_SCHEDULER,
        PLATFORM_THREAD,
        VIRTUAL_THREAD
    }

    enum Kind {
        MONITOR,
        REENTRANT,
        FAIR,
        WRITE,
        READ_BEHIND_WRITE,
        MUTEX
    }

    /** A monitor whose own methods must never be called. */
    static final class Account {
        @Override
        public boolean equals(Object other) {
            throw new AssertionError("equals");
        }

        @Override
        public int hashCode() {
            throw new AssertionError("hashCode");
        }

        @Override
        public String toString() {
            throw new AssertionError("toString");
        }
    }

    private record AnyLock(Kind kind, Object lock) {
        static AnyLock of(Kind kind) {
            return new AnyLock(
                    kind,
                    switch (kind) {
                        case MONITOR -> new Account();
                        case REENTRANT, FAIR -> new ReentrantLock(kind == FAIR);
                        case WRITE, READ_BEHIND_WRITE -> new ReentrantReadWriteLock();
                        case MUTEX -> new Mutex();
                    });
        }

        void holding(boolean first, Body<Exception> body) throws Exception {
            Lock explicit = switch (lock) {
                case ReentrantReadWriteLock both -> first || kind == WRITE ? both.writeLock() : both.readLock();
                case Lock plain -> plain;
                default -> null;
            };
            if (explicit == null) {
                synchronized (lock) {
                    body.run();
                }
            } else {
                explicit.lock();
                body.run();
                explicit.unlock();
            }
        }
    }

    private LockPrograms() {}

    static List<Program> all() {
        List<Program> all = new ArrayList<>();
        for (Kind kind : List.of(MONITOR, REENTRANT, FAIR, WRITE, READ_BEHIND_WRITE)) {
            all.add(ring(List.of(TASK, TASK), List.of(kind, kind)));
            all.add(ring(List.of(TASK, TASK), List.of(kind, MUTEX)));
        }
        all.add(ring(List.of(TASK, TASK, TASK, TASK), List.of(MONITOR, MUTEX, REENTRANT, WRITE)));
        for (Runner outsider : List.of(OTHER_SCHEDULER, PLATFORM_THREAD, VIRTUAL_THREAD)) {
            for (Kind kind : List.of(MONITOR, REENTRANT, MUTEX)) {
                all.add(ring(List.of(TASK, outsider), List.of(kind, kind)));
            }
            all.add(ring(List.of(TASK, outsider), List.of(MUTEX, MONITOR)));
        }
        all.add(ring(
                List.of(TASK, PLATFORM_THREAD, OTHER_SCHEDULER, VIRTUAL_THREAD),
                List.of(MUTEX, MONITOR, REENTRANT, MONITOR)));
        List<Need> both = List.of(Need.FLAG, Need.THREAD_PER_TASK);
        List<Need> ownThread = List.of(Need.THREAD_PER_TASK);
        all.add(new Program("notified", 2, ownThread, stage -> nestedWait(stage, true)));
        all.add(new Program("not notified", 2, both, stage -> nestedWait(stage, false)));
        all.add(new Program("signalled", 2, both, LockPrograms::nestedAwait));
        all.add(new Program("blocking call", 2, List.of(), stage -> blockingCall(stage, MUTEX)));
        all.add(new Program("blocking call under a monitor", 2, ownThread, stage -> blockingCall(stage, MONITOR)));

        all.add(new Program("wait has released", 0, ownThread, stage -> releasedByWait(stage, false)));
        all.add(new Program("notified wait has released", 0, ownThread, stage -> releasedByWait(stage, true)));
        all.add(new Program("await has released", 0, ownThread, LockPrograms::releasedByAwait));
        all.add(new Program("time limit", 0, ownThread, LockPrograms::timeLimit));
        all.add(new Program("former owner", 0, ownThread, LockPrograms::formerOwner));
        for (Kind kind : List.of(MONITOR, REENTRANT)) {
            all.add(new Program("slow holder of " + kind, 0, ownThread, stage -> slowHolder(stage, kind)));
            all.add(new Program("busy " + kind, 0, ownThread, stage -> busy(stage, kind)));
        }
        return all;
    }

    /** Each member takes its own lock, and then the next one's. */
    static Program ring(List<Runner> runners, List<Kind> kinds) {
        List<Need> needs = new ArrayList<>();
        if (runners.contains(VIRTUAL_THREAD) && kinds.stream().anyMatch(kind -> kind != MUTEX)) needs.add(Need.FLAG);
        if (runners.lastIndexOf(TASK) > 0) needs.add(Need.THREAD_PER_TASK);
        for (int i = 0; i < kinds.size(); i++) {
            boolean isTask = runners.get(i) == TASK || runners.get(i) == OTHER_SCHEDULER;
            boolean parksUnderJdkLock = kinds.get(i) != MUTEX && kinds.get((i + 1) % kinds.size()) == MUTEX;
            if (isTask && parksUnderJdkLock) needs.add(Need.THREAD_PER_TASK);
        }
        return new Program(runners + " " + kinds, runners.size(), needs, stage -> {
            List<AnyLock> locks = kinds.stream().map(AnyLock::of).toList();
            var allHold = new CountDownLatch(locks.size());
            for (int i = 0; i < locks.size(); i++) {
                AnyLock own = locks.get(i);
                AnyLock next = locks.get((i + 1) % locks.size());
                stage.go(runners.get(i), Character.toString('a' + i), () -> {
                    own.holding(true, () -> {
                        allHold.countDown();
                        allHold.await();
                        next.holding(false, () -> {});
                    });
                });
            }
        });
    }

    /** "a" waits on the inner monitor and keeps the outer, which "b" wants while it has the inner. */
    private static void nestedWait(Stage stage, boolean notify) {
        var outer = new Account();
        var inner = new Account();
        stage.go(TASK, "a", () -> {
            synchronized (outer) {
                synchronized (inner) {
                    stage.go(TASK, "b", () -> {
                        synchronized (inner) {
                            if (notify) inner.notifyAll();
                            synchronized (outer) {
                                forEver();
                            }
                        }
                    });
                    inner.wait();
                }
            }
        });
    }

    /** The body needs the lock that its caller holds. */
    private static void blockingCall(Stage stage, Kind kind) {
        AnyLock lock = AnyLock.of(kind);
        Body<Exception> body = () -> {
            Thread.currentThread().setName("b");
            lock.holding(false, () -> {});
        };
        stage.go(TASK, "a", () -> lock.holding(true, () -> Weft.blocking(body)));
    }

    private static void nestedAwait(Stage stage) {
        var outer = new ReentrantLock();
        var inner = new ReentrantLock();
        var ready = inner.newCondition();
        stage.go(TASK, "a", () -> {
            outer.lock();
            inner.lock();
            stage.go(TASK, "b", () -> {
                inner.lock();
                ready.signal();
                outer.lock();
            });
            ready.await();
        });
    }

    /** The JDK lists "a" as an owner of the inner monitor, which "b" wants and "holder" really has. */
    private static void releasedByWait(Stage stage, boolean notify) {
        var outer = new Account();
        var inner = new Account();
        var wanted = new Account();
        stage.go(TASK, "a", () -> {
            synchronized (outer) {
                synchronized (inner) {
                    stage.go(TASK, "holder", () -> {
                        synchronized (inner) {
                            if (notify) inner.notifyAll();
                            stage.go(TASK, "b", () -> {
                                synchronized (wanted) {
                                    synchronized (inner) {
                                        forEver();
                                    }
                                }
                            });
                            stage.go(TASK, "c", () -> new AnyLock(MONITOR, outer).holding(true, () -> {}));
                            forEver();
                        }
                    });
                    inner.wait();
                }
            }
        });
    }

    private static void releasedByAwait(Stage stage) {
        var outer = new ReentrantLock();
        var inner = new ReentrantLock();
        stage.go(TASK, "a", () -> {
            outer.lock();
            inner.lock();
            stage.go(TASK, "b", () -> {
                inner.lock();
                inner.unlock();
                outer.lock();
            });
            inner.newCondition().await();
        });
    }

    private static void timeLimit(Stage stage) {
        var first = new ReentrantLock();
        var second = new ReentrantLock();
        var bothHold = new CountDownLatch(1);
        stage.go(TASK, "a", () -> {
            first.lock();
            stage.go(TASK, "b", () -> {
                second.lock();
                bothHold.countDown();
                first.lock();
            });
            bothHold.await();
            if (second.tryLock(1, HOURS)) second.unlock();
        });
    }

    /** "b" had the write lock that "a" waits for, and has left it to a reader. */
    private static void formerOwner(Stage stage) {
        var table = new ReentrantReadWriteLock();
        var row = new ReentrantLock();
        var reading = new CountDownLatch(1);
        var rowHeld = new CountDownLatch(1);
        stage.go(TASK, "b", () -> {
            table.writeLock().lock();
            stage.go(TASK, "reader", () -> {
                table.readLock().lock();
                reading.countDown();
                forEver();
            });
            table.writeLock().unlock();
            rowHeld.await();
            row.lock();
        });
        stage.go(TASK, "a", () -> {
            reading.await();
            row.lock();
            rowHeld.countDown();
            table.writeLock().lock();
        });
    }

    private static void slowHolder(Stage stage, Kind kind) {
        AnyLock lock = AnyLock.of(kind);
        stage.go(
                TASK,
                "holder",
                () -> lock.holding(true, () -> {
                    stage.go(TASK, "a", () -> lock.holding(true, () -> {}));
                    try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                        server.accept().close();
                    }
                }));
    }

    /** Each task is forever waiting for a lock that another has or just had, and never holds two. */
    private static void busy(Stage stage, Kind kind) {
        List<AnyLock> locks = List.of(AnyLock.of(kind), AnyLock.of(kind));
        for (Runner runner : List.of(TASK, TASK, TASK, PLATFORM_THREAD, VIRTUAL_THREAD)) {
            stage.go(runner, "worker", () -> {
                while (true) {
                    for (AnyLock lock : locks) lock.holding(true, () -> Thread.sleep(5));
                }
            });
        }
    }

    private static void forEver() {
        while (true) LockSupport.park();
    }
}
