package dev.weft.examples.raft;

import static dev.weft.Weft.nanoTime;
import static java.time.Duration.ofSeconds;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.examples.Example;
import dev.weft.examples.ExampleFailure;
import dev.weft.test.ExplorationFailure;
import dev.weft.test.Explorer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Shows a cluster at work on real sockets, or searches its schedules on simulated ones. Both run the same nodes. */
@Command(name = "raft", description = "Five Raft nodes agree over TCP, through failures; --planted-bug breaks them.")
public final class Raft extends Example {
    /** Far more than a cluster needs. */
    static final Duration TIME_TO_AGREE = ofSeconds(30);

    @Option(names = "--explore", description = "Search simulated schedules for a breach of Raft's safety.")
    private boolean explore;

    @Option(names = "--planted-bug", description = "Explore a Raft that counts a repeated vote twice.")
    private boolean plantedBug;

    @Option(names = "--seed", paramLabel = "N", description = "Explore with this seed (default: 1).")
    private @Nullable Long seed;

    @Option(names = "--replay", paramLabel = "TOKEN", description = "Run only the schedule of an earlier failure.")
    private @Nullable String token;

    @Override
    protected void run(Scheduler.Builder scheduler) throws Exception {
        if (explore || plantedBug || seed != null || token != null) search();
        else show(scheduler);
    }

    private static void show(Scheduler.Builder scheduler) throws Exception {
        scheduler.run(() -> {
            long start = nanoTime();
            var trial = new Trial(
                    false, event -> System.out.printf("%5d ms  %s%n", (nanoTime() - start) / 1_000_000, event));
            trial.runOn(new LoopbackMachines(), TIME_TO_AGREE);
            for (int node = 0; node < Cluster.SIZE; node++) {
                System.out.println("node " + node + " applied " + trial.commandsAppliedBy(node));
            }
            if (!trial.everyNodeHasCaughtUp()) throw new ExampleFailure("The nodes did not catch up in time.");
        });
    }

    private void search() throws ExampleFailure {
        if (backend() == Backend.THREADS) {
            throw usageError("A simulation runs on one carrier: choose --backend virtual or continuation.");
        }
        var options = Explorer.options().preemptive().backend(backend()).seed(seed == null ? 1 : seed);
        try {
            if (token != null) options.replay(token);
        } catch (IllegalArgumentException damaged) {
            throw usageError(String.valueOf(damaged.getMessage()));
        }
        try {
            int runs = options.explore(
                            () -> new Trial(plantedBug, _ -> {}).runOn(new SimulatedMachines(), TIME_TO_AGREE))
                    .runs();
            System.out.println("Schedules tried: " + runs + ". Raft's safety properties held in each.");
        } catch (ExplorationFailure failure) {
            throw new ExampleFailure(
                    failure.getMessage() + "\nRun it again: ./weft run raft" + (plantedBug ? " --planted-bug" : "")
                            + " --replay " + failure.replayToken(),
                    failure);
        } catch (IllegalStateException misfit) {
            if (token == null) throw misfit;
            throw new ExampleFailure(
                    misfit.getMessage() + "\nGive --planted-bug exactly if its search had it.", misfit);
        }
    }
}
