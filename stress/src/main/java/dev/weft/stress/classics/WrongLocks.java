package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;
import static dev.weft.stress.classics.Plain.together;
import static dev.weft.stress.classics.Symptom.DEADLOCK;
import static dev.weft.stress.classics.Symptom.RACE;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** There is a lock, but not the one that the other thread takes. */
final class WrongLocks {
    private WrongLocks() {}

    private static final class Stock {
        volatile Object lock = new Object();
        int items;

        synchronized void add() {
            items++;
        }

        synchronized int items() {
            return items;
        }
    }

    @Bug(RACE)
    static void oneOfAHundredTakesAnother(boolean fixed) throws Exception {
        var stock = new Stock();
        crowd(100, number -> {
            if (number != 37) {
                stock.add();
                return;
            }
            synchronized (fixed ? stock : Stock.class) {
                stock.items--;
            }
        });
        check(stock.items == 98, "every change counts");
    }

    @Bug(RACE)
    static void writeUnderTheReadLock(boolean fixed) throws Exception {
        var locks = new ReentrantReadWriteLock();
        Map<Integer, String> cache = new HashMap<>();
        crowd(4, key -> {
            Lock lock = fixed ? locks.writeLock() : locks.readLock();
            lock.lock();
            try {
                cache.put(key, "value");
            } finally {
                lock.unlock();
            }
        });
        check(cache.size() == 4, "every entry is kept");
    }

    @Bug(RACE)
    static void theLockIsReplaced(boolean fixed) throws Exception {
        var stock = new Stock();
        crowd(3, _ -> {
            Object lock = stock.lock;
            synchronized (lock) {
                if (!fixed) stock.lock = new Object();
                stock.items++;
            }
        });
        check(stock.items == 3, "every change counts");
    }

    @Bug(RACE)
    static void onlyTheWriterLocks(boolean fixed) throws Exception {
        var stock = new Stock();
        together(stock::add, () -> check((fixed ? stock.items() : stock.items) >= 0, "no debts"));
    }

    @Bug(DEADLOCK)
    static void anEarlyReturnKeepsTheLock(boolean fixed) throws Exception {
        var lock = new ReentrantLock();
        var stock = new Stock();
        Plain.Work take = () -> {
            lock.lock();
            if (stock.items == 0 && !fixed) return;
            if (stock.items > 0) stock.items--;
            lock.unlock();
        };
        Plain.Work put = () -> {
            lock.lock();
            try {
                stock.items++;
            } finally {
                lock.unlock();
            }
        };
        together(put, take);
    }
}
