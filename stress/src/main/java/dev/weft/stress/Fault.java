package dev.weft.stress;

import java.util.List;
import java.util.regex.Pattern;

/** A bug to plant, and the checks that must each catch it. */
record Fault(String name, Patch patch, List<Catcher> catchers) {
    private static final String CORE = "scheduler-core/src/main/java/dev/weft/";
    private static final String PRIMITIVES = "sync-primitives/src/main/java/dev/weft/";

    /** A check that has caught the fault if it fails and prints the symptom, so that a mere crash does not count. */
    record Catcher(Check check, Pattern symptom) {
        Catcher(Check check, String symptom) {
            this(check, Pattern.compile(symptom));
        }
    }

    static List<Fault> all(long seed) {
        // The lengths are for a busy machine, where threads seldom overlap. All but jcstress stop at a finding.
        Check soak = Check.soak(seed, 300, 10);
        Check model = Check.model(seed, 100, 2);
        String forbidden = "Observed forbidden state.*";
        return List.of(
                new Fault(
                        "dropped-wake-up",
                        new Patch(
                                PRIMITIVES + "sync/Semaphore.java", "if (!node.isClaimed()) giveBackAndGrant(0);", ""),
                        List.of(new Catcher(model, "the model says true, but Weft says parked"))),
                new Fault(
                        "rarely-dropped-wake-up",
                        new Patch(
                                CORE + "spi/WaitNode.java",
                                "if (oldest != null) readyBatchFrom(oldest);",
                                "if (oldest != null) readyBatchFrom(oldest); if (Math.random() < 1e-4) return;"),
                        List.of(new Catcher(
                                soak, "a hang: .*|DeadlockException.*|was aborted in .*|had to abort waits.*"))),
                new Fault(
                        "claim-without-cas",
                        new Patch(
                                CORE + "internal/task/Waiter.java",
                                "STATE.compareAndSet(this, seen, claimed)",
                                "(state = claimed) == claimed"),
                        List.of(new Catcher(Check.jcstress("Claims.TwoWakers", 50), forbidden))),
                new Fault(
                        "node-left-behind",
                        new Patch(PRIMITIVES + "chan/QueuedSelectable.java", "queue.remove(node);", ""),
                        List.of(new Catcher(soak, "Round \\d+ failed.*|OutOfMemoryError.*"))),
                // Here the node damages no queue that is in use, so only the heap can tell.
                new Fault(
                        "node-left-on-idle-channel",
                        new Patch(
                                PRIMITIVES + "chan/QueuedSelectable.java",
                                "queue.remove(node);",
                                "if (!guard().toString().contains(\"idle\")) queue.remove(node);"),
                        List.of(new Catcher(Check.soak(seed, 300, 30), "a leak: .*|OutOfMemoryError.*"))),
                new Fault(
                        "cleanup-failure-dropped",
                        new Patch(
                                CORE + "internal/task/CleanExits.java",
                                "return failures.isEmpty() ? null : Suppression.combine(failures);",
                                "return null;"),
                        List.of(new Catcher(soak, "a cleanup failure was dropped: .*"))),
                new Fault(
                        "shielded-failure-dropped",
                        new Patch(CORE + "internal/task/CleanExits.java", "LOOK_ALIKES.add(failure);", ""),
                        List.of(new Catcher(soak, "a cleanup failure was dropped: .*"))),
                new Fault(
                        "guard-without-cas",
                        new Patch(
                                CORE + "internal/task/GuardState.java",
                                "if (!LOCKED.compareAndSet(this, false, true)) SpinLock.lockContended(this);",
                                "if (locked) SpinLock.lockContended(this); else locked = true;"),
                        List.of(
                                new Catcher(Check.jcstress("Exclusion.OfGuard", 50), forbidden),
                                new Catcher(
                                        Check.lincheck(100),
                                        "Invalid execution results|The execution has hung|Validation function.*"))));
    }
}
