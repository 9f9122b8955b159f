package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;
import static dev.weft.stress.classics.Plain.together;
import static dev.weft.stress.classics.Symptom.DEADLOCK;
import static dev.weft.stress.classics.Symptom.RACE;
import static dev.weft.stress.classics.Symptom.WRONG_RESULT;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicStampedReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;

/** Bugs in the manner of SCTBench: no data race gives most of them away, and several need a long chain of events. */
final class Algorithms {
    private Algorithms() {}

    private static final class Cells {
        volatile int a;
        volatile int b;
        volatile int version;
        volatile boolean stopping;
        volatile boolean stopped;
    }

    @Bug(WRONG_RESULT)
    static void oneCheckerAfterNinetyNineSetters(boolean fixed) throws Exception {
        var cells = new Cells();
        crowd(100, number -> {
            if (number < 99) {
                cells.a = 1;
                cells.b = -1;
            } else if (fixed) {
                check(cells.b == 0 || cells.a == 1, "b is set after a");
            } else {
                check((cells.a == 0 && cells.b == 0) || (cells.a == 1 && cells.b == -1) || cells.b != 0, "all or none");
            }
        });
    }

    @Bug(WRONG_RESULT)
    static void aDriverStopsUnderARequest(boolean fixed) throws Exception {
        var driver = new Cells();
        var pending = new AtomicInteger(1);
        var idle = new CountDownLatch(1);
        Runnable leave = () -> {
            if (pending.decrementAndGet() == 0) idle.countDown();
        };
        Plain.Work request = () -> {
            if (!fixed && driver.stopping) return;
            pending.incrementAndGet();
            if (!fixed || !driver.stopping) check(!driver.stopped, "no request meets a stopped driver");
            leave.run();
        };
        together(request, request, () -> {
            driver.stopping = true;
            leave.run();
            idle.await();
            driver.stopped = true;
        });
    }

    @Bug(WRONG_RESULT)
    static void aRecycledNodeFoolsAStack(boolean fixed) throws Exception {
        var next = new AtomicIntegerArray(new int[] {1, 2, -1});
        var top = new AtomicStampedReference<>(0, 0);
        int bump = fixed ? 1 : 0;
        IntSupplier pop = () -> {
            while (true) {
                int stamp = top.getStamp();
                Integer node = top.getReference();
                if (node < 0 || top.compareAndSet(node, next.get(node), stamp, stamp + bump)) return node;
            }
        };
        Queue<Integer> owned = new ConcurrentLinkedQueue<>();
        together(() -> owned.add(pop.getAsInt()), () -> {
            int borrowed = pop.getAsInt();
            owned.add(pop.getAsInt());
            while (true) {
                int stamp = top.getStamp();
                Integer old = top.getReference();
                next.set(borrowed, old);
                if (top.compareAndSet(old, borrowed, stamp, stamp + bump)) return;
            }
        });
        check(!owned.contains(top.getReference()), "a node that was taken is off the stack");
    }

    @Bug(RACE)
    static void petersonsStepsSwapped(boolean fixed) throws Exception {
        var wants = new AtomicIntegerArray(2);
        var turn = new AtomicInteger();
        int[] visits = {0};
        crowd(2, me -> {
            if (!fixed) turn.set(1 - me);
            wants.set(me, 1);
            if (fixed) turn.set(1 - me);
            while (wants.get(1 - me) == 1 && turn.get() != me) Thread.onSpinWait();
            visits[0]++;
            wants.set(me, 0);
        });
        check(visits[0] == 2, "one at a time");
    }

    @Bug(WRONG_RESULT)
    static void aSequenceLockIgnoresOddVersions(boolean fixed) throws Exception {
        var pair = new Cells();
        Plain.Work write = () -> {
            for (int i = 1; i <= 3; i++) {
                pair.version = 2 * i - 1;
                pair.a = i;
                pair.b = i;
                pair.version = 2 * i;
            }
        };
        together(write, () -> {
            int before = pair.version;
            boolean equal = pair.a == pair.b;
            if (pair.version == before && (!fixed || before % 2 == 0)) check(equal, "a snapshot is whole");
        });
    }

    @Bug(WRONG_RESULT)
    static void ownerAndThiefTakeTheLastJob(boolean fixed) throws Exception {
        var head = new AtomicInteger();
        var tail = new AtomicInteger(4);
        var runs = new AtomicIntegerArray(4);
        Plain.Work steal = () -> {
            for (int i = 0; i < 2; i++) {
                int job = head.get();
                if (job < tail.get() && head.compareAndSet(job, job + 1)) runs.incrementAndGet(job);
            }
        };
        together(steal, steal, () -> {
            while (true) {
                int job = tail.decrementAndGet();
                int first = head.get();
                if (job > first || (job == first && (!fixed || head.compareAndSet(job, job + 1)))) {
                    runs.incrementAndGet(job);
                }
                if (job <= first) return;
            }
        });
        for (int job = 0; job < 4; job++) check(runs.get(job) == 1, "a job runs once");
    }

    @Bug(WRONG_RESULT)
    static void aBufferShrinksWhileItIsCopied(boolean fixed) throws Exception {
        var source = new StringBuffer("abc");
        together(() -> source.setLength(0), () -> {
            synchronized (fixed ? source : new Object()) {
                int length = source.length();
                source.getChars(0, length, new char[length], 0);
            }
        });
    }

    @Bug(WRONG_RESULT)
    static void fiveStepsInOneOrder(boolean fixed) throws Exception {
        var stage = new AtomicInteger();
        crowd(5, number -> stage.compareAndSet(4 - number, 5 - number));
        check(stage.get() < (fixed ? 6 : 5), "the last stage is out of reach");
    }

    @Bug(DEADLOCK)
    static void theFirstInTakesAndTheLastOutReturns(boolean fixed) throws Exception {
        var room = new Semaphore(1);
        var shared = new ReentrantLock();
        int[] inside = new int[2];
        List<Lock> doors = List.of(shared, fixed ? new ReentrantLock() : shared);
        crowd(4, number -> {
            int team = number % 2;
            doors.get(team).lock();
            if (++inside[team] == 1) room.acquire();
            doors.get(team).unlock();
            doors.get(team).lock();
            if (--inside[team] == 0) room.release();
            doors.get(team).unlock();
        });
    }

    @Bug(DEADLOCK)
    static void aWaiterRegistersAfterItLooks(boolean fixed) throws Exception {
        var waiter = new AtomicReference<Thread>();
        var done = new AtomicBoolean();
        Plain.Work finish = () -> {
            done.set(true);
            LockSupport.unpark(waiter.get());
        };
        together(finish, () -> {
            if (fixed) waiter.set(Thread.currentThread());
            while (!done.get()) {
                waiter.set(Thread.currentThread());
                LockSupport.park();
            }
        });
    }

    @Bug(RACE)
    static void aRaceAfterThousandsOfSteps(boolean fixed) throws Exception {
        var progress = new AtomicInteger();
        int[] finishers = {0};
        crowd(2, number -> {
            for (int i = 0; i < 700 + 900 * number; i++) progress.incrementAndGet();
            synchronized (fixed ? progress : new Object()) {
                finishers[0]++;
            }
        });
    }

    @Bug(WRONG_RESULT)
    static void oneBadMomentInFiftyRounds(boolean fixed) throws Exception {
        var ring = new Cells();
        Plain.Work advance = () -> {
            for (int i = 0; i < 50; i++) {
                if (fixed) {
                    ring.a = (ring.a + 1) % 40;
                } else {
                    ring.a = ring.a + 1;
                    if (ring.a == 40) ring.a = 0;
                }
            }
        };
        together(advance, () -> check(ring.a < 40, "the index is in range"));
    }
}
