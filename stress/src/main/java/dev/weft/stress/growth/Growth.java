package dev.weft.stress.growth;

import com.sun.management.OperatingSystemMXBean;
import dev.weft.Backend;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Runs each {@link Crowd} at a size and at ten times that, and fails if the larger costs far more than ten times the CPU. */
public final class Growth {
    /** A quadratic program comes near 100. The caches alone can take a linear one past 15. */
    private static final double MOST = 20;

    /** So much CPU is spent on each figure, since the system counts it in steps of ten milliseconds. */
    private static final long NANOS_PER_FIGURE = 150_000_000;

    /** The compiler and the collector add to some figures and never subtract, so the least of a few is the truest. */
    private static final int MOST_FIGURES = 4;

    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private Growth() {}

    /** Takes the smaller size, and optionally a pattern for the lines to run. */
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        List<String> steep = new ArrayList<>();
        int measured = 0;
        // The threads backend shares its dispatcher with parallel, and the system would refuse so many threads.
        for (Backend backend : List.of(Backend.VIRTUAL, Backend.CONTINUATION, Backend.PARALLEL)) {
            for (Crowd crowd : Crowds.all()) {
                String name = backend.name().toLowerCase(Locale.ROOT) + ": " + crowd.name();
                if (args.length > 1 && !name.matches(args[1])) continue;
                measured++;
                if (factor(name, crowd, backend, size) > MOST) steep.add(name);
            }
        }
        System.out.println(
                steep.isEmpty() ? measured + " programs grew in proportion" : "These grew too fast: " + steep);
        System.exit(steep.isEmpty() ? 0 : 1);
    }

    private static double factor(String name, Crowd crowd, Backend backend, int size) throws Exception {
        double large = nanosPerRun(crowd, backend, 10 * size);
        double small = Double.POSITIVE_INFINITY;
        int figures = 0;
        do {
            small = Math.min(small, nanosPerRun(crowd, backend, size));
            large = Math.min(large, nanosPerRun(crowd, backend, 10 * size));
        } while (++figures < MOST_FIGURES && large > 15 * small);
        System.out.printf(Locale.ROOT, "%5.1fx %8.1f ms  %s%n", large / small, large / 1e6, name);
        return large / small;
    }

    private static double nanosPerRun(Crowd crowd, Backend backend, int size) throws Exception {
        System.gc();
        long start = SYSTEM.getProcessCpuTime();
        long spent;
        int runs = 0;
        do {
            crowd.program().run(backend, size);
            runs++;
            spent = SYSTEM.getProcessCpuTime() - start;
        } while (spent < NANOS_PER_FIGURE);
        return (double) spent / runs;
    }
}
