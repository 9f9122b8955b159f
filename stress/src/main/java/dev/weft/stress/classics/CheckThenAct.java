package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;
import static dev.weft.stress.classics.Plain.together;
import static dev.weft.stress.classics.Symptom.WRONG_RESULT;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Each step is safe by itself, but what the first one learnt is stale by the second. */
final class CheckThenAct {
    private CheckThenAct() {}

    private static final class Account {
        private int balance = 100;

        synchronized int balance() {
            return balance;
        }

        synchronized void withdraw(int amount) {
            balance -= amount;
        }

        synchronized void withdrawIfCovered(int amount) {
            if (balance() >= amount) withdraw(amount);
        }
    }

    @Bug(WRONG_RESULT)
    static void overdraft(boolean fixed) throws Exception {
        var account = new Account();
        crowd(2, _ -> {
            if (fixed) account.withdrawIfCovered(70);
            else if (account.balance() >= 70) account.withdraw(70);
        });
        check(account.balance() >= 0, "no overdraft");
    }

    @Bug(WRONG_RESULT)
    static void oneNameTwice(boolean fixed) throws Exception {
        Map<String, Integer> owners = new ConcurrentHashMap<>();
        var granted = new AtomicInteger();
        crowd(20, user -> {
            String name = "user" + user % 19;
            if (fixed) {
                if (owners.putIfAbsent(name, user) == null) granted.incrementAndGet();
            } else if (!owners.containsKey(name)) {
                owners.put(name, user);
                granted.incrementAndGet();
            }
        });
        check(granted.get() == owners.size(), "a name is granted once");
    }

    @Bug(WRONG_RESULT)
    static void emptiedQueue(boolean fixed) throws Exception {
        Queue<Integer> jobs = new ConcurrentLinkedQueue<>(List.of(1, 2, 3, 4, 5));
        var sum = new AtomicInteger();
        crowd(2, _ -> {
            while (!jobs.isEmpty()) {
                Integer job = fixed ? jobs.poll() : jobs.remove();
                if (job != null) sum.addAndGet(job);
            }
        });
        check(sum.get() == 15, "every job is done once");
    }

    @Bug(WRONG_RESULT)
    static void connectionLimit(boolean fixed) throws Exception {
        var open = new AtomicInteger();
        crowd(100, _ -> {
            if (fixed) open.updateAndGet(count -> count < 60 ? count + 1 : count);
            else if (open.get() < 60) open.incrementAndGet();
        });
        check(open.get() == 60, "the limit holds");
    }

    @Bug(WRONG_RESULT)
    static void indexBeforeRecord(boolean fixed) throws Exception {
        Set<String> index = ConcurrentHashMap.newKeySet();
        Map<String, Integer> records = new ConcurrentHashMap<>();
        crowd(100, number -> {
            if (number == 50) {
                if (index.contains("key")) check(records.containsKey("key"), "what is indexed exists");
            } else if (fixed) {
                records.put("key", number);
                index.add("key");
            } else {
                index.add("key");
                records.put("key", number);
            }
        });
    }

    @Bug(WRONG_RESULT)
    static void lastOfASynchronizedList(boolean fixed) throws Exception {
        List<String> history = Collections.synchronizedList(new ArrayList<>(List.of("open", "edit")));
        Object lock = fixed ? history : new Object();
        together(() -> history.remove("edit"), () -> {
            synchronized (lock) {
                check(!history.get(history.size() - 1).isEmpty(), "the last entry has a name");
            }
        });
    }
}
