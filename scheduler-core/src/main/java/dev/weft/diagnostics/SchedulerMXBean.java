package dev.weft.diagnostics;

/** A long-lived scheduler in the platform MBean server, as {@code dev.weft:type=Scheduler,name="...",id=...}. */
public interface SchedulerMXBean extends Counters {
    /** Returns the scheduler's name. */
    String getName();

    /** Returns the name of its backend, in lower case. */
    String getBackend();

    /** Returns a new snapshot as {@linkplain Snapshot#toText text}. */
    String dump();

    /** Returns a new snapshot as {@linkplain Snapshot#toJson JSON}. */
    String dumpJson();

    /** Returns a new snapshot as {@linkplain Snapshot#toDot DOT}. */
    String dumpDot();
}
