package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;
import static dev.weft.stress.classics.Plain.start;
import static dev.weft.stress.classics.Plain.together;
import static dev.weft.stress.classics.Symptom.DEADLOCK;
import static dev.weft.stress.classics.Symptom.WRONG_RESULT;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** A thread waits for news that has already come, or that goes to another. */
final class LostNotifications {
    private LostNotifications() {}

    private static final class Gate {
        volatile boolean isOpen;

        synchronized void open() {
            isOpen = true;
            notifyAll();
        }

        synchronized void awaitOpen() throws InterruptedException {
            while (!isOpen) wait();
        }

        synchronized void awaitNews() throws InterruptedException {
            wait();
        }
    }

    @Bug(DEADLOCK)
    static void waitWithoutACondition(boolean fixed) throws Exception {
        var gate = new Gate();
        together(fixed ? gate::awaitOpen : gate::awaitNews, gate::open);
    }

    @Bug(DEADLOCK)
    static void checkOutsideTheMonitor(boolean fixed) throws Exception {
        var gate = new Gate();
        crowd(30, number -> {
            if (number == 29) gate.open();
            else if (fixed) gate.awaitOpen();
            else if (!gate.isOpen) gate.awaitNews();
        });
    }

    /** A buffer for one item. */
    private static final class Slot {
        private final boolean checksAgain;
        private final boolean tellsAll;
        private boolean full;

        Slot(boolean checksAgain, boolean tellsAll) {
            this.checksAgain = checksAgain;
            this.tellsAll = tellsAll;
        }

        synchronized void turn(boolean filling) throws InterruptedException {
            while (full == filling) {
                wait();
                if (!checksAgain) break;
            }
            check(full != filling, "a put finds room, and a take an item");
            full = filling;
            if (tellsAll) notifyAll();
            else notify();
        }
    }

    @Bug(WRONG_RESULT)
    static void ifInsteadOfWhile(boolean fixed) throws Exception {
        var slot = new Slot(fixed, true);
        crowd(4, number -> slot.turn(number % 2 == 0));
    }

    @Bug(DEADLOCK)
    static void notifyInsteadOfNotifyAll(boolean fixed) throws Exception {
        var slot = new Slot(true, fixed);
        crowd(4, number -> {
            for (int i = 0; i < 2; i++) slot.turn(number % 2 == 0);
        });
    }

    @Bug(DEADLOCK)
    static void signalOnlyWhenItWasEmpty(boolean fixed) throws Exception {
        var lock = new ReentrantLock();
        Condition notEmpty = lock.newCondition();
        Queue<Integer> items = new ArrayDeque<>();
        crowd(4, number -> {
            lock.lock();
            try {
                if (number % 2 == 0) {
                    items.add(number);
                    if (fixed || items.size() == 1) notEmpty.signal();
                } else {
                    while (items.isEmpty()) notEmpty.await();
                    items.remove();
                }
            } finally {
                lock.unlock();
            }
        });
    }

    @Bug(DEADLOCK)
    static void aSwallowedInterrupt(boolean fixed) throws Exception {
        BlockingQueue<String> jobs = new LinkedBlockingQueue<>();
        Thread worker = start(() -> {
            while (!Thread.currentThread().isInterrupted()) {
                try {
                    check(!jobs.take().isEmpty(), "a job has a name");
                } catch (InterruptedException _) {
                    if (fixed) Thread.currentThread().interrupt();
                }
            }
        });
        jobs.put("print");
        worker.interrupt();
        worker.join();
    }
}
