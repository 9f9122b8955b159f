package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;
import static dev.weft.stress.classics.Plain.together;
import static dev.weft.stress.classics.Symptom.DEADLOCK;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Threads take the same locks in different orders. */
final class LockOrders {
    private LockOrders() {}

    private static final class Account {
        int balance;
    }

    @Bug(DEADLOCK)
    static void oneTransferAgainstNinetyNine(boolean fixed) throws Exception {
        List<Account> accounts = List.of(new Account(), new Account());
        crowd(100, number -> {
            int from = number == 61 ? 1 : 0;
            int first = fixed ? 0 : from;
            synchronized (accounts.get(first)) {
                synchronized (accounts.get(1 - first)) {
                    accounts.get(from).balance--;
                    accounts.get(1 - from).balance++;
                }
            }
        });
        check(accounts.get(1).balance == 98, "every transfer counts");
    }

    @Bug(DEADLOCK)
    static void twentyPhilosophers(boolean fixed) throws Exception {
        var forks = new Lock[20];
        Arrays.setAll(forks, _ -> new ReentrantLock());
        crowd(forks.length, left -> {
            int right = (left + 1) % forks.length;
            Lock first = forks[fixed ? Math.min(left, right) : left];
            Lock second = forks[fixed ? Math.max(left, right) : right];
            first.lock();
            try {
                second.lock();
                second.unlock();
            } finally {
                first.unlock();
            }
        });
    }

    private static final class Model {
        private int value;

        synchronized int value() {
            return value;
        }

        synchronized void set(int next, Runnable listener) {
            value = next;
            listener.run();
        }
    }

    private static final class View {
        private int shown;

        synchronized void show(Model model) {
            shown = model.value();
        }

        synchronized int shown() {
            return shown;
        }
    }

    @Bug(DEADLOCK)
    static void aListenerIsCalledUnderTheLock(boolean fixed) throws Exception {
        var model = new Model();
        var view = new View();
        Runnable listener = () -> view.show(model);
        together(listener::run, () -> {
            model.set(7, fixed ? () -> {} : listener);
            if (fixed) listener.run();
        });
        check(view.shown() == 7, "the view is up to date");
    }

    @Bug(DEADLOCK)
    static void aReaderUpgrades(boolean fixed) throws Exception {
        var locks = new ReentrantReadWriteLock();
        var stale = new AtomicBoolean();
        Plain.Work read = () -> {
            locks.readLock().lock();
            boolean refresh = stale.get();
            if (fixed) locks.readLock().unlock();
            if (refresh) {
                locks.writeLock().lock();
                locks.writeLock().unlock();
            }
            if (!fixed) locks.readLock().unlock();
        };
        together(read, () -> stale.set(true));
    }
}
