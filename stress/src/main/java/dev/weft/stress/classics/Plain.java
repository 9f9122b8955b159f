package dev.weft.stress.classics;

import java.util.ArrayList;
import java.util.Arrays;

/** What the programs share. Like them, it makes no Weft call. */
final class Plain {
    interface Work {
        void run() throws Exception;
    }

    interface NumberedWork {
        void run(int number) throws Exception;
    }

    private Plain() {}

    static Thread start(Work work) {
        var thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
        thread.start();
        return thread;
    }

    /** Runs each piece of work on a thread of its own, and waits for all. */
    static void together(Work... works) throws InterruptedException {
        var threads = new ArrayList<Thread>();
        for (Work work : works) threads.add(start(work));
        for (Thread thread : threads) thread.join();
    }

    /** Runs the work on so many threads, numbered from 0, and waits for all. */
    static void crowd(int size, NumberedWork work) throws InterruptedException {
        var works = new Work[size];
        Arrays.setAll(works, number -> () -> work.run(number));
        together(works);
    }

    static void check(boolean holds, String promise) {
        if (!holds) throw new AssertionError("broken: " + promise);
    }
}
