package dev.weft.net;

import dev.weft.Weft;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;

/**
 * Steers the in-memory network that {@link Net} reaches in a simulation. Each run has its own, which works with no
 * set-up: the body runs on the host {@code "main"}, and {@code "localhost"} is the caller's own host.
 *
 * <p>Call its methods in the run's tasks. None of them waits, and all work in a cancelled task.
 */
public final class SimulatedNetwork {
    // Only one task or timed action of a simulation runs at a time, so the simulated classes have no lock. No state is
    // left half changed across a checkpoint.
    // Invariant: held has exactly the wires whose first packet is due and cannot get through.
    private static final Operation PARTITION = Operation.immediate("partition");
    private static final Operation HEAL = Operation.immediate("heal");

    final Simulation simulation;
    final SimulatedNames names = new SimulatedNames(this);
    final SimulatedHost main;
    private final Guard guard = Guard.of("Network");
    private final List<Set<SimulatedHost>> partitions = new ArrayList<>();
    private final Set<Wire> held = new LinkedHashSet<>();
    private long shortestNanos = 1_000_000;
    private long longestNanos = shortestNanos;
    private long jitterSeed;
    private int bufferBytes = 64 * 1024;
    private boolean splitsReads = true;

    private SimulatedNetwork(Simulation simulation) {
        this.simulation = simulation;
        this.main = names.host("main");
    }

    /**
     * Returns the network of the calling task's run.
     *
     * @throws IllegalStateException outside a simulation
     */
    public static SimulatedNetwork current() {
        if (Simulation.ofCaller() instanceof Simulation simulation) return of(simulation);
        throw new IllegalStateException("The simulated network was used by " + SchedulerWaiter.current()
                + ", which is not in a simulation. Use it inside Explorer.explore or a @WeftTest.");
    }

    static SimulatedNetwork of(Simulation simulation) {
        return simulation.standIn(SimulatedNetwork.class, SimulatedNetwork::new);
    }

    /**
     * Returns the host with this name, and adds it if it is new. Case is ignored.
     *
     * @param name a host name, or a literal address for the host to have
     * @throws IllegalArgumentException if it is neither, or stands for loopback
     */
    public SimulatedHost host(String name) {
        requireOwnRun();
        return names.host(Objects.requireNonNull(name, "the host's name is null"));
    }

    /** Sets how long whatever is sent from now on takes from one host to another. It is 1 ms at first. */
    public SimulatedNetwork latency(Duration oneWay) {
        return latency(oneWay, oneWay);
    }

    /**
     * Like {@link #latency(Duration)}, with each delay drawn from a range under the run's seed. One connection keeps its
     * order, and several overtake each other.
     */
    public SimulatedNetwork latency(Duration shortest, Duration longest) {
        requireOwnRun();
        Objects.requireNonNull(shortest, "the latency is null: pass Duration.ZERO for none");
        Objects.requireNonNull(longest, "the longest latency is null");
        if (shortest.isNegative() || longest.compareTo(shortest) < 0) {
            throw new IllegalArgumentException("A latency from " + shortest + " to " + longest
                    + " makes no sense: pass the shortest first, and nothing negative.");
        }
        shortestNanos = TimeUnit.NANOSECONDS.convert(shortest);
        longestNanos = TimeUnit.NANOSECONDS.convert(longest);
        if (longestNanos > shortestNanos) jitterSeed = Weft.random().nextLong();
        return this;
    }

    /**
     * Sets the size of the send buffer and the receive buffer of each socket that does not set its own. It is 64 KiB at
     * first. A write waits while the writer's and the reader's are both full.
     */
    public SimulatedNetwork buffers(int bytes) {
        requireOwnRun();
        if (bytes < 1) throw new IllegalArgumentException("A buffer holds at least 1 byte, not " + bytes + ".");
        bufferBytes = bytes;
        return this;
    }

    /** Sets whether the search may give a read less than has arrived, as it does at first. */
    public SimulatedNetwork splitReads(boolean split) {
        requireOwnRun();
        splitsReads = split;
        return this;
    }

    /**
     * Cuts these hosts off from all others until {@link #heal}, on top of any earlier partition. As with TCP, nobody is
     * told and nothing is lost: what is sent across the cut waits, and so does a connect.
     */
    public void partition(SimulatedHost... side) {
        requireOwnRun();
        if (side.length == 0) throw new IllegalArgumentException("Name the hosts to cut off, or call heal().");
        var hosts = new LinkedHashSet<>(Arrays.asList(side));
        for (SimulatedHost host : hosts) {
            Objects.requireNonNull(host, "a host to cut off is null").network.requireOwnRun();
        }
        SchedulerWaiter.checkpoint(PARTITION, guard);
        partitions.add(hosts);
        simulation.tell(() -> "cuts off " + hosts);
    }

    /** Ends every partition. What waited at a cut arrives after one more latency. */
    public void heal() {
        requireOwnRun();
        SchedulerWaiter.checkpoint(HEAL, guard);
        partitions.clear();
        releaseWires();
    }

    @SuppressWarnings("ReferenceEquality") // each run has one
    void requireOwnRun() {
        if (current() != this) {
            throw new IllegalStateException("This network or host belongs to another run of the simulation. Get it"
                    + " inside the body, from SimulatedNetwork.current().");
        }
    }

    /** Returns the sockets and ports of the calling task's host. */
    SimulatedStack stackOfCaller() {
        return simulation.familyOfCaller() instanceof SimulatedStack own ? own : main.stack();
    }

    int bufferBytes() {
        return bufferBytes;
    }

    /** Returns how many of these bytes a read gets. */
    int split(int bytes) {
        return splitsReads ? simulation.split(bytes) : bytes;
    }

    /**
     * Returns the delay of a packet. It depends on no other wire's traffic, so a shrinker that reorders unrelated tasks
     * keeps the timing.
     */
    long latencyNanos(SimulatedHost from, SimulatedHost to) {
        if (from.equals(to)) return 0;
        if (longestNanos == shortestNanos) return shortestNanos;
        long link = new SplittableRandom(jitterSeed + ((long) from.number << Integer.SIZE) + to.number).nextLong();
        RandomGenerator draw = new SplittableRandom(link + simulation.clock().nanoTime());
        return draw.nextLong(shortestNanos, longestNanos);
    }

    boolean isCut(SimulatedHost one, SimulatedHost other) {
        for (Set<SimulatedHost> side : partitions) {
            if (side.contains(one) != side.contains(other)) return true;
        }
        return false;
    }

    void hold(Wire wire) {
        held.add(wire);
    }

    /** Lets the held wires go on that can get through again. */
    void releaseWires() {
        for (Wire wire : List.copyOf(held)) {
            if (wire.obstacle() == null && held.remove(wire)) wire.release();
        }
    }
}
