package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;
import static dev.weft.stress.classics.Symptom.RACE;
import static dev.weft.stress.classics.Symptom.WRONG_RESULT;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Two threads read one value, and each writes back its own change. */
final class LostUpdates {
    private LostUpdates() {}

    private static final class Counter {
        int plain;
        volatile int visible;

        synchronized void addToBoth() {
            plain++;
            visible = visible + 1;
        }
    }

    @Bug(RACE)
    static void plainCounter(boolean fixed) throws Exception {
        var counter = new Counter();
        crowd(2, _ -> {
            for (int i = 0; i < 3; i++) {
                if (fixed) counter.addToBoth();
                else counter.plain++;
            }
        });
        check(counter.plain == 6, "every hit counts");
    }

    @Bug(WRONG_RESULT)
    static void volatileCounter(boolean fixed) throws Exception {
        var counter = new Counter();
        crowd(3, _ -> {
            if (fixed) counter.addToBoth();
            else counter.visible = counter.visible + 1;
        });
        check(counter.visible == 3, "every hit counts");
    }

    @Bug(WRONG_RESULT)
    static void maximumOfAHundred(boolean fixed) throws Exception {
        var highest = new AtomicInteger();
        crowd(100, bid -> {
            if (fixed) highest.accumulateAndGet(bid, Math::max);
            else if (bid > highest.get()) highest.set(bid);
        });
        check(highest.get() == 99, "the highest bid wins");
    }

    @Bug(WRONG_RESULT)
    static void wordCounts(boolean fixed) throws Exception {
        Map<String, Integer> counts = new ConcurrentHashMap<>();
        List<String> texts = List.of("a rose is", "not a tulip", "or daisy");
        crowd(texts.size(), number -> {
            for (String word : texts.get(number).split(" ", -1)) {
                if (fixed) counts.merge(word, 1, Integer::sum);
                else counts.put(word, counts.getOrDefault(word, 0) + 1);
            }
        });
        check(counts.getOrDefault("a", 0) == 2, "every word counts");
    }

    @Bug(RACE)
    static void resultsInAnArrayList(boolean fixed) throws Exception {
        List<Integer> squares = fixed ? Collections.synchronizedList(new ArrayList<>()) : new ArrayList<>();
        try (ExecutorService pool = Executors.newFixedThreadPool(4)) {
            for (int i = 0; i < 8; i++) {
                int number = i;
                pool.execute(() -> squares.add(number * number));
            }
        }
        check(squares.size() == 8, "every result is kept");
    }

    @Bug(RACE)
    static void oneStripeTooFew(boolean fixed) throws Exception {
        int[] stripes = new int[fixed ? 50 : 49];
        crowd(50, number -> stripes[number % stripes.length]++);
        check(Arrays.stream(stripes).sum() == 50, "every hit counts");
    }
}
