package dev.weft.examples.raft;

import static dev.weft.Weft.random;
import static dev.weft.Weft.sleep;
import static java.time.Duration.ofMillis;

import dev.weft.scope.Group;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One life of a cluster: a client commits commands while its leader is struck down again and again. */
final class Trial {
    static final List<String> COMMANDS =
            IntStream.rangeClosed(1, 8).mapToObj(n -> "x=" + n).toList();

    private static final int STRIKES = 4;
    private static final Duration BETWEEN_STRIKES = ofMillis(500);
    private static final Duration BETWEEN_COMMANDS = ofMillis(100);

    private final Consumer<String> narrator;
    private final Safety safety;
    private final Cluster cluster;

    Trial(boolean plantedBug, Consumer<String> narrator) {
        this.narrator = narrator;
        safety = new Safety(narrator);
        cluster = new Cluster(safety, plantedBug);
    }

    /**
     * Runs until the last strike is mended and every node has applied every command, or until the time is up. Then it
     * closes the machines.
     */
    void runOn(Machines machines, Duration limit) throws IOException {
        try (machines) {
            cluster.bootOn(machines);
            Group.run(group -> {
                group.go("client", this::commitAll);
                group.go("saboteur", () -> {
                    strikeAndMend(machines);
                    while (!everyNodeHasCaughtUp()) sleep(BETWEEN_COMMANDS);
                    group.cancel();
                });
                sleep(limit);
                group.cancel();
            });
        }
    }

    List<String> commandsAppliedBy(int node) {
        return safety.commandsAppliedBy(node);
    }

    boolean everyNodeHasCaughtUp() {
        return IntStream.range(0, Cluster.SIZE)
                .allMatch(node -> commandsAppliedBy(node).size() >= COMMANDS.size());
    }

    private void commitAll() {
        for (String command : COMMANDS) {
            cluster.commit(command);
            sleep(BETWEEN_COMMANDS);
        }
    }

    /** Each strike hits the latest leader. Cut off in a minority, it goes on taking commands that it cannot commit. */
    private void strikeAndMend(Machines machines) {
        sleep(BETWEEN_STRIKES);
        for (int strike = 0; strike < STRIKES; strike++) {
            var minority = new TreeSet<>(List.of(safety.latestLeader(), random().nextInt(Cluster.SIZE)));
            narrator.accept(machines.strike(minority));
            sleep(BETWEEN_STRIKES);
            narrator.accept(machines.mend(minority));
        }
    }
}
