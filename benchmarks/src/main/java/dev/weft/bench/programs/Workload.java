package dev.weft.bench.programs;

import static dev.weft.bench.programs.Contender.CONTINUATION;
import static dev.weft.bench.programs.Contender.GO1;
import static dev.weft.bench.programs.Contender.JDK_PLATFORM;
import static dev.weft.bench.programs.Contender.JDK_VIRTUAL;
import static dev.weft.bench.programs.Contender.JOX;
import static dev.weft.bench.programs.Contender.KOTLIN;
import static dev.weft.bench.programs.Contender.LINCHECK;
import static dev.weft.bench.programs.Contender.VIRTUAL;

import java.util.EnumSet;
import java.util.Locale;

/** What is measured, at what size and on whom. docs/performance.md defines each workload's operation. */
public enum Workload {
    PINGPONG(Section.HEADLINE, 2, 50_000, 2_000),
    STREAM0(Section.HEADLINE, 2, 100_000, 4_000),
    STREAM128(Section.HEADLINE, 2, 1_000_000, 400_000),
    SELECT4(Section.HEADLINE, 5, 100_000, 40_000),
    MUTEX(Section.HEADLINE, 1, 2_000_000),
    SPAWN(Section.HEADLINE, 1_000, 100_000, 1_000),
    RING1000(Section.HEADLINE, 1_000, 100_000, 4_000),
    SKYNET(Section.HEADLINE, 1_000_000, 1_000_000),
    CONTENDED(Section.MORE, 8, 40_000, 8_000),
    TIMED(Section.MORE, 2, 20_000, 2_000),
    SLEEPERS(Section.MORE, 100_000, 500_000),
    HANDOFF(Section.MORE, 2, 4_000),
    ECHO(Section.MORE, 2_000, 10_000),
    TRACED(Section.MORE, 2, 50_000, 2_000),
    PARKED(Section.FOOTPRINT, 100_000, 100_000),
    MILLION(Section.FOOTPRINT, 1_000_000, 1_000_000),
    IDLE(Section.FOOTPRINT, 1_000, 1_000),
    SNAPSHOT(Section.FOOTPRINT, 100_000, 100_000),
    RING100K(Section.SCALE, 100_000, 100_000),
    RING1M(Section.SCALE, 1_000_000, 1_000_000),
    SPAWN100K(Section.SCALE, 100_000, 100_000),
    SPAWN1M(Section.SCALE, 1_000_000, 1_000_000),
    TWO_LOCKS(Section.KIT, 3, 10_000, 400),
    FORTY_OPS(Section.KIT, 3, 10_000),
    VIRTUAL_SLEEP(Section.KIT, 1_000, 500_000),
    MILLION_RUNS(Section.KIT, 3, 1_000_000);

    /** A table of the report. */
    public enum Section {
        HEADLINE,
        MORE,
        FOOTPRINT,
        SCALE,
        KIT;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final int MOST_PLATFORM_THREADS = 2_000;

    private final Section section;
    private final int tasks;
    private final int operations;
    private final int reducedOperations;

    Workload(Section section, int tasks, int operations) {
        this(section, tasks, operations, operations);
    }

    Workload(Section section, int tasks, int operations, int reducedOperations) {
        this.section = section;
        this.tasks = tasks;
        this.operations = operations;
        this.reducedOperations = reducedOperations;
    }

    public Section section() {
        return section;
    }

    /** The full size. Contenders that take microseconds to switch get shorter batches. */
    public Cell on(Contender contender) {
        boolean slow = contender.usesPlatformThreads() || contender == JOX;
        return new Cell(this, contender, tasks, slow ? reducedOperations : operations);
    }

    public boolean runsOn(Contender contender) {
        if (contender.usesPlatformThreads() && tasks > MOST_PLATFORM_THREADS) {
            return false;
        }
        if (contender.isBare()) {
            if (this == ECHO) return contender == Contender.BARE_VIRTUAL;
            return EnumSet.of(PINGPONG, STREAM0, RING1000, RING100K, RING1M, PARKED)
                    .contains(this);
        }
        boolean weftOnCarrier = contender == CONTINUATION || contender == VIRTUAL;
        boolean hasTasks = contender != LINCHECK;
        // Jox is channels alone: its users take the JDK's threads, locks and sockets. Its large rings take too long.
        boolean hasOwnTasks = hasTasks && contender != JOX;
        return switch (this) {
            case PINGPONG, STREAM0, STREAM128, RING1000, SKYNET, TIMED, HANDOFF, PARKED -> hasTasks;
            case SELECT4 -> hasTasks && contender != JDK_VIRTUAL && contender != JDK_PLATFORM;
            case MUTEX, SPAWN, CONTENDED, SLEEPERS, RING100K, RING1M, SPAWN100K, SPAWN1M -> hasOwnTasks;
            case ECHO -> hasOwnTasks && contender != CONTINUATION && contender != KOTLIN;
            case TRACED -> contender.isWeft();
            case MILLION, SNAPSHOT, FORTY_OPS, MILLION_RUNS -> weftOnCarrier;
            case TWO_LOCKS -> weftOnCarrier || contender == LINCHECK;
            case VIRTUAL_SLEEP -> weftOnCarrier || contender == GO1 || contender == KOTLIN;
            case IDLE -> contender.isWeft() || contender == JDK_VIRTUAL;
        };
    }

    /** False for those that {@link Probe} measures, in a unit of their own. */
    public boolean isTimed() {
        return section != Section.FOOTPRINT && this != MILLION_RUNS;
    }

    public boolean isQuick() {
        return section != Section.SCALE && this != MILLION_RUNS && this != IDLE;
    }

    public String unit() {
        return switch (this) {
            case PARKED -> "bytes";
            case MILLION -> "MB";
            case SNAPSHOT -> "ms";
            case MILLION_RUNS -> "kB gained";
            case IDLE -> "microseconds of CPU per s";
            default -> "ns";
        };
    }

    public boolean needsLargeHeap() {
        return isTimed() && tasks >= 1_000_000;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
