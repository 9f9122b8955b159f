package dev.weft.bench.programs;

import java.util.List;
import java.util.Locale;

/** A library, and the way it is set up to run. */
public enum Contender {
    CONTINUATION("Weft continuation"),
    VIRTUAL("Weft virtual"),
    THREADS("Weft threads"),
    GO1("Go, one core"),
    GO2("Go, two cores"),
    KOTLIN("Kotlin, one thread"),
    JOX("Jox, one carrier"),
    JDK_VIRTUAL("JDK, one carrier"),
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
        return this == CONTINUATION || this == VIRTUAL || this == THREADS;
    }

    public boolean isGo() {
        return this == GO1 || this == GO2;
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
            case CONTINUATION -> List.of(GO1, GO2, KOTLIN, JOX, JDK_VIRTUAL, LINCHECK, BARE_CONTINUATION);
            case VIRTUAL -> List.of(GO1, GO2, KOTLIN, JOX, JDK_VIRTUAL, LINCHECK, BARE_VIRTUAL);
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
