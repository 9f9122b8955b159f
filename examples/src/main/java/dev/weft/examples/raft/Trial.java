package dev.weft.examples.raft;

import static dev.weft.Weft.random;
import static dev.weft.Weft.sleep;
import static java.time.Duration.ofMillis;

import dev.weft.scope.Group;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One life of a cluster: a client commits commands while the network is split again and again. */
final class Trial {
    static final List<String> COMMANDS =
            IntStream.rangeClosed(1, 8).mapToObj(n -> "x=" + n).toList();

    private static final int SPLITS = 4;
    private static final Duration BETWEEN_SPLITS = ofMillis(500);
    private static final Duration BETWEEN_COMMANDS = ofMillis(100);

    private final Consumer<String> narrator;
    private final Safety safety;
    private final Cluster cluster;

    /** Call it in a task, since the nodes' timers start here. */
    Trial(boolean plantedBug, Consumer<String> narrator) {
        this.narrator = narrator;
        safety = new Safety(narrator);
        cluster = new Cluster(safety, plantedBug);
    }

    /** Runs until the network has healed and every node has applied every command, or until the time is up. */
    void runFor(Duration limit) {
        Group.run(group -> {
            cluster.startIn(group);
            group.go("client", this::commitAll);
            group.go("saboteur", () -> {
                splitAndHeal();
                while (!everyNodeHasCaughtUp()) sleep(BETWEEN_COMMANDS);
                group.cancel();
            });
            sleep(limit);
            group.cancel();
        });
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

    /** Each split leaves the latest leader in a minority, where it goes on taking commands that it cannot commit. */
    private void splitAndHeal() {
        for (int split = 0; split < SPLITS; split++) {
            sleep(BETWEEN_SPLITS);
            var minority = new TreeSet<>(List.of(safety.latestLeader(), random().nextInt(Cluster.SIZE)));
            cluster.network().cutOff(minority);
            narrator.accept("the network cuts off " + minority);
        }
        sleep(BETWEEN_SPLITS);
        cluster.network().cutOff(Set.of());
        narrator.accept("the network heals");
    }
}
