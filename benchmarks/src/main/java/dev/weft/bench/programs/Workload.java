package dev.weft.bench.programs;

import static dev.weft.bench.programs.Contender.CONTINUATION;
import static dev.weft.bench.programs.Contender.GO1;
import static dev.weft.bench.programs.Contender.JDK2;
import static dev.weft.bench.programs.Contender.JDK_VIRTUAL;
import static dev.weft.bench.programs.Contender.KOTLIN;
import static dev.weft.bench.programs.Contender.LINCHECK;
import static dev.weft.bench.programs.Contender.PARALLEL;
import static dev.weft.bench.programs.Contender.VIRTUAL;

import java.util.Arrays;
import java.util.List;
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
    POOL(Section.MORE, 8, 2_000),
    CONTENDED(Section.MORE, 8, 40_000, 8_000),
    TIMED(Section.MORE, 2, 20_000, 2_000),
    SLEEPERS(Section.MORE, 100_000, 500_000),
    HANDOFF(Section.MORE, 2, 4_000),
    TRACED(Section.MORE, 2, 50_000, 2_000),
    ECHO1(Section.NET, 2, 2_000),
    ECHO1000(Section.NET, 2_000, 10_000),
    JDK_ECHO(Section.NET, 2_000, 10_000),
    IDLE_SOCKET(Section.NET, 2_000, 2_000),
    HELLO(Section.FOOTPRINT, 1, 1),
    PARKED(Section.FOOTPRINT, 100_000, 100_000),
    MILLION(Section.FOOTPRINT, 1_000_000, 1_000_000),
    CANCEL(Section.FOOTPRINT, 1_000_000, 1_000_000),
    IDLE(Section.FOOTPRINT, 1_000, 1_000),
    SNAPSHOT(Section.FOOTPRINT, 100_000, 100_000),
    RING100K(Section.SCALE, 100_000, 100_000),
    RING1M(Section.SCALE, 1_000_000, 1_000_000),
    SPAWN1M(Section.SCALE, 1_000_000, 1_000_000),
    RACES(Section.KIT, 3, 10_000, 200),
    TWO_LOCKS(Section.KIT, 3, 10_000),
    FORTY_OPS(Section.KIT, 3, 10_000),
    VIRTUAL_SLEEP(Section.KIT, 1_000, 500_000),
    MILLION_RUNS(Section.KIT, 3, 1_000_000);

    /** A group of workloads that the command line can name. */
    public enum Section {
        HEADLINE,
        MORE,
        NET,
        FOOTPRINT,
        SCALE,
        KIT;

        public List<Workload> workloads() {
            return Arrays.stream(Workload.values())
                    .filter(workload -> workload.section == this)
                    .toList();
        }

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
        boolean slow = contender.usesPlatformThreads() || contender.isJox();
        return new Cell(this, contender, tasks, slow ? reducedOperations : operations);
    }

    public boolean runsOn(Contender contender) {
        if (contender.usesPlatformThreads() && tasks > MOST_PLATFORM_THREADS) {
            return false;
        }
        if (contender.isBare()) {
            return this == PINGPONG || this == RING1000 || this == PARKED;
        }
        if (contender == LINCHECK) {
            return this == RACES;
        }
        boolean weftOnCarrier = contender == CONTINUATION || contender == VIRTUAL;
        // Jox is channels alone: its users take the JDK's threads, locks and sockets.
        boolean hasOwnTasks = !contender.isJox();
        boolean isMain = contender.isWeft() || contender.isGo();
        boolean onOneCore = contender.cores() == 1;
        return switch (this) {
            case PINGPONG, STREAM0, STREAM128, RING1000, SKYNET -> true;
            case SELECT4 -> !contender.isJdk();
            case MUTEX, SPAWN, CONTENDED, SLEEPERS -> hasOwnTasks;
            case POOL -> isMain || !onOneCore;
            case TIMED, HANDOFF -> isMain || (onOneCore && hasOwnTasks) || contender.usesPlatformThreads();
            case PARKED -> isMain || onOneCore;
            case RING100K, SPAWN1M -> isMain || (onOneCore && hasOwnTasks);
            case RING1M -> onOneCore && hasOwnTasks;
            case ECHO1 -> isMain || contender.isJdk();
            case ECHO1000 -> (isMain || contender.isJdk()) && !contender.usesPlatformThreads();
            case JDK_ECHO -> contender == VIRTUAL || contender == GO1 || contender == JDK_VIRTUAL;
            case IDLE_SOCKET -> weftOnCarrier || contender == GO1 || contender == JDK_VIRTUAL;
            case MILLION -> contender.isWeft();
            case TRACED, IDLE -> contender == VIRTUAL || contender == PARALLEL;
            case CANCEL -> isMain || contender == JDK_VIRTUAL;
            case HELLO -> contender.isWeft() || contender == JDK_VIRTUAL || contender == JDK2;
            case SNAPSHOT, TWO_LOCKS, FORTY_OPS -> weftOnCarrier;
            case RACES, MILLION_RUNS -> contender == VIRTUAL;
            case VIRTUAL_SLEEP -> weftOnCarrier || contender == GO1 || contender == KOTLIN;
        };
    }

    /** Whether it gets several rounds by default. Those go to the comparisons with Go that matter most. */
    public boolean repeatsOn(Contender contender) {
        boolean withGo = contender.isGo() || contender.rivals().stream().anyMatch(Contender::isGo);
        boolean onOneCore = contender.cores() == 1;
        return withGo
                && switch (this) {
                    case POOL -> !onOneCore;
                    case ECHO1, ECHO1000 -> onOneCore;
                    default -> section == Section.HEADLINE;
                };
    }

    /** False for those that are measured in a unit of their own, and not by JMH. */
    public boolean isTimed() {
        return section != Section.FOOTPRINT && this != IDLE_SOCKET && this != MILLION_RUNS;
    }

    /** Whether the CPU time of an operation is reported beside its time. */
    public boolean countsCpu() {
        return section == Section.NET && isTimed();
    }

    public boolean isQuick() {
        return section != Section.SCALE && this != MILLION_RUNS && this != IDLE && this != CANCEL;
    }

    public String unit() {
        return switch (this) {
            case PARKED, IDLE_SOCKET -> "bytes";
            case MILLION -> "MB";
            case HELLO, SNAPSHOT -> "ms";
            case CANCEL -> "ms of CPU";
            case MILLION_RUNS -> "kB gained";
            case IDLE -> "µs of CPU per s";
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
