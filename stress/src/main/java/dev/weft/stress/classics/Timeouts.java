package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;
import static dev.weft.stress.classics.Plain.start;
import static dev.weft.stress.classics.Plain.together;
import static dev.weft.stress.classics.Symptom.WRONG_RESULT;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Code that is right only while the other thread is quick. These are searched with eager timers. */
final class Timeouts {
    private Timeouts() {}

    @Bug(WRONG_RESULT)
    static void aRetryChargesTwice(boolean fixed) throws Exception {
        Set<String> paid = ConcurrentHashMap.newKeySet();
        var charges = new AtomicInteger();
        Runnable charge = () -> {
            if (paid.add("order 1") || !fixed) charges.incrementAndGet();
        };
        try (ExecutorService bank = Executors.newCachedThreadPool()) {
            try {
                bank.submit(charge).get(5, TimeUnit.SECONDS);
            } catch (TimeoutException _) {
                bank.submit(charge).get();
            }
        }
        check(charges.get() == 1, "one order, one charge");
    }

    @Bug(WRONG_RESULT)
    static void aSleepInPlaceOfAJoin(boolean fixed) throws Exception {
        var started = new AtomicBoolean();
        Thread server = start(() -> started.set(true));
        if (fixed) server.join();
        else Thread.sleep(Duration.ofMinutes(1));
        check(started.get(), "the server is up");
        server.join();
    }

    @Bug(WRONG_RESULT)
    static void aPermitThatWasNeverGrantedIsReturned(boolean fixed) throws Exception {
        var permits = new Semaphore(2);
        crowd(5, _ -> {
            boolean granted = permits.tryAcquire(1, TimeUnit.SECONDS);
            if (granted || !fixed) permits.release();
        });
        check(permits.availablePermits() == 2, "the limit stays");
    }

    @Bug(WRONG_RESULT)
    static void silenceIsTakenForTheEnd(boolean fixed) throws Exception {
        BlockingQueue<Integer> lines = new LinkedBlockingQueue<>();
        var finished = new AtomicBoolean();
        var read = new AtomicInteger();
        Plain.Work write = () -> {
            for (int i = 0; i < 3; i++) lines.put(i);
            finished.set(true);
        };
        together(write, () -> {
            while (true) {
                if (lines.poll(1, TimeUnit.SECONDS) != null) read.incrementAndGet();
                else if (finished.get() && (!fixed || lines.isEmpty())) return;
            }
        });
        check(read.get() == 3, "every line is read");
    }

    @Bug(WRONG_RESULT)
    static void aReplyAndItsTimeoutBothAnswer(boolean fixed) throws Exception {
        var answered = new AtomicBoolean();
        var answers = new AtomicInteger();
        Runnable answer = () -> {
            if (!answered.getAndSet(true) || !fixed) answers.incrementAndGet();
        };
        try (ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor()) {
            ScheduledFuture<?> timeout = timer.schedule(answer, 30, TimeUnit.SECONDS);
            // A cancel also succeeds while the job is running.
            if (timeout.cancel(false)) answer.run();
        }
        check(answers.get() == 1, "one request, one answer");
    }
}
