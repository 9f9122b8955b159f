package dev.weft.bench.programs;

import java.util.List;
import java.util.Locale;

/** A library, and the way it is set up to run. */
public enum Contender {
    CONTINUATION("Weft continuation"),
    VIRTUAL("Weft virtual"),
    GO1("Go, one core"),
    KOTLIN("Kotlin, one thread"),
    JOX("Jox, one carrier"),
    JDK_VIRTUAL("JDK, one carrier"),
    PARALLEL("Weft parallel"),
    GO2("Go, two cores"),
    KOTLIN2("Kotlin, two threads"),
    JOX2("Jox, two carriers"),
    JDK2("JDK, two carriers"),
    THREADS("Weft threads"),
    JDK_PLATFORM("JDK, platform threads"),
    LINCHECK("Lincheck"),
    BARE_CONTINUATION("Bare continuations"),
    BARE_VIRTUAL("Bare virtual threads");

    private final String label;

    Contender(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    public boolean isWeft() {
        return this == CONTINUATION || this == VIRTUAL || this == PARALLEL || this == THREADS;
    }

    public boolean isGo() {
        return this == GO1 || this == GO2;
    }

    public boolean isKotlin() {
        return this == KOTLIN || this == KOTLIN2;
    }

    public boolean isJox() {
        return this == JOX || this == JOX2;
    }

    public boolean isJdk() {
        return this == JDK_VIRTUAL || this == JDK2 || this == JDK_PLATFORM;
    }

    /** How many tasks may run at once. */
    public int cores() {
        return switch (this) {
            case PARALLEL, GO2, KOTLIN2, JOX2, JDK2, THREADS, JDK_PLATFORM -> 2;
            default -> 1;
        };
    }

    /** Whether it is no library, but the JVM's switches alone. */
    public boolean isBare() {
        return this == BARE_CONTINUATION || this == BARE_VIRTUAL;
    }

    public boolean usesPlatformThreads() {
        return this == THREADS || this == JDK_PLATFORM || this == LINCHECK;
    }

    /** The peers that the report divides this contender's figures by. */
    public List<Contender> rivals() {
        return switch (this) {
            case CONTINUATION, VIRTUAL -> List.of(GO1, KOTLIN, JOX, JDK_VIRTUAL, LINCHECK);
            case PARALLEL -> List.of(GO2, KOTLIN2, JOX2, JDK2);
            case THREADS -> List.of(JDK_PLATFORM);
            default -> List.of();
        };
    }

    /** The name on the command line, which for Weft is also the backend's. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
