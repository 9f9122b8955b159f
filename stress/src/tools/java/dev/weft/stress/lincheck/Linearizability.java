package dev.weft.stress.lincheck;

import java.time.Duration;
import org.jetbrains.lincheck.datastructures.StressOptions;

/** Runs Lincheck's random scenarios on real threads, and looks for a sequential order that explains each result. */
public final class Linearizability {
    /** Long enough for a counterpart to arrive, sometimes. */
    static final Duration MOMENT = Duration.ofNanos(20_000);

    private static final int RUNS_OF_EACH = 500;

    private Linearizability() {}

    /** Takes the number of scenarios for each class of operations. */
    public static void main(String[] args) {
        // A scenario that hangs leaves threads behind, which would keep the JVM alive after its failure.
        Thread.currentThread().setUncaughtExceptionHandler((_, failure) -> {
            failure.printStackTrace(System.err);
            System.exit(1);
        });
        int scenarios = Integer.parseInt(args[0]);
        check(ChannelOperations.class, ChannelOperations.Sequential.class, scenarios);
        check(SelectOperations.class, SelectOperations.Sequential.class, scenarios);
        check(RendezvousOperations.class, RendezvousOperations.class, scenarios);
        check(SemaphoreOperations.class, SemaphoreOperations.Sequential.class, scenarios);
        check(ParkingSpotOperations.class, ParkingSpotOperations.Sequential.class, scenarios);
    }

    private static void check(Class<?> operations, Class<?> specification, int scenarios) {
        new StressOptions()
                .iterations(scenarios)
                .invocationsPerIteration(RUNS_OF_EACH)
                .threads(3)
                .actorsPerThread(3)
                .actorsBefore(2)
                .actorsAfter(2)
                .minimizeFailedScenario(false)
                .sequentialSpecification(specification)
                .check(operations);
        IO.println(operations.getSimpleName() + ": " + scenarios + " scenarios held, " + RUNS_OF_EACH + " runs each.");
    }
}
