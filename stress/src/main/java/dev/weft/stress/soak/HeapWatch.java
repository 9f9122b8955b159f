package dev.weft.stress.soak;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Samples the live heap between rounds, and refuses growth. */
final class HeapWatch {
    /** Room for classes and lambdas that are first needed late. */
    private static final long TOLERANCE_KB = 1024;

    private static final int FEWEST_SAMPLES = 8;

    private final List<Long> kilobytes = new ArrayList<>();
    private String verdict = "there were too few rounds to judge the heap";

    void sample() {
        System.gc();
        record(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024);
    }

    /** Compares the second quarter of the samples with the last, each by its least, since a leak raises the floor. */
    void record(long liveKilobytes) {
        kilobytes.add(liveKilobytes);
        int count = kilobytes.size();
        if (count < FEWEST_SAMPLES) return;
        long early = Collections.min(kilobytes.subList(count / 4, count / 2));
        long late = Collections.min(kilobytes.subList(count - count / 4, count));
        String change = "from " + early + " KB to " + late + " KB";
        Exercise.check(late - early <= TOLERANCE_KB, "a leak: the live heap grew " + change);
        verdict = "the live heap went " + change;
    }

    @Override
    public String toString() {
        return verdict;
    }
}
