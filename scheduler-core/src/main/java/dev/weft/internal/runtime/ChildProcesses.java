package dev.weft.internal.runtime;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells whether a process that the program started has yet to complete its {@code onExit} future. */
final class ChildProcesses {
    private static final String REAPER = "process reaper";
    private static final String BUSY_REAPER = REAPER + " (pid ";

    /** The system rounds the time at which a process started. */
    private static final long SLACK_SECONDS = 2;

    private ChildProcesses() {}

    /** Looks in the order that an exit moves: the process, then the JDK's thread that hands it to the common pool. */
    static boolean mayReportExit(Instant since, List<Thread> platformThreads) {
        if (platformThreads.stream().noneMatch(thread -> thread.getName().startsWith(REAPER))) return false;
        Set<String> reapersOfOlder = new HashSet<>();
        for (ProcessHandle child : ProcessHandle.current().children().toList()) {
            if (child.info().startInstant().orElse(since).isAfter(since.minusSeconds(SLACK_SECONDS))) return true;
            reapersOfOlder.add(BUSY_REAPER + child.pid() + ")");
        }
        return platformThreads.stream()
                .map(Thread::getName)
                .anyMatch(name -> name.startsWith(BUSY_REAPER) && !reapersOfOlder.contains(name));
    }
}
