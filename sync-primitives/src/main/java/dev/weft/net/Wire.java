package dev.weft.net;

import dev.weft.spi.SchedulerClock;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One direction of a simulated connection. Packets arrive in order, late, and lost only with their sender. */
final class Wire {
    // Invariant: while it has packets, it either has a timed action pending or is held by the network, and never both.

    /** What is sent, in words for the story, and what happens when it arrives. */
    private record Packet(String what, long due, Runnable arrival) {}

    private final SimulatedStack from;
    private final SimulatedHost to;
    private final SimulatedNetwork network;
    private final SchedulerClock clock;
    private final Queue<Packet> packets = new ArrayDeque<>();
    private long notBefore;
    private boolean waiting;

    Wire(SimulatedStack from, SimulatedHost to) {
        this.from = from;
        this.to = to;
        this.network = to.network;
        this.clock = network.simulation.clock();
    }

    /** With no latency and nothing ahead of it, the packet arrives within this call. */
    void send(String what, Runnable arrival) {
        if (from.isDown()) return;
        packets.add(new Packet(what, afterLatency(), arrival));
        deliver();
    }

    private long afterLatency() {
        return clock.deadlineAfter(network.latencyNanos(from.host, to));
    }

    /** An arrival may send on this very wire, so each round reads the state afresh. */
    private void deliver() {
        while (!waiting && packets.peek() instanceof Packet next) {
            long due = Math.max(next.due, notBefore);
            if (due > clock.nanoTime()) {
                waiting = true;
                network.simulation.at(due, this::goOn);
            } else if (obstacle() instanceof String obstacle) {
                waiting = true;
                network.hold(this);
                network.simulation.tell(() -> "holds " + describe(next) + " (" + obstacle + ")");
            } else {
                packets.remove();
                if (!from.host.equals(to)) network.simulation.tell(() -> "delivers " + describe(next));
                next.arrival.run();
            }
        }
    }

    private void goOn() {
        waiting = false;
        deliver();
    }

    /** Sends what was held again, unless its sender has crashed and forgotten it. */
    void release() {
        if (from.isDown()) packets.clear();
        notBefore = afterLatency();
        goOn();
    }

    /** Says why nothing gets through, or returns null. */
    @Nullable
    String obstacle() {
        if (to.stack().isDown()) return to + " is down";
        return network.isCut(from.host, to) ? "a partition cuts " + from.host + " off from " + to : null;
    }

    private String describe(Packet packet) {
        return packet.what + " from " + from.host.name() + " to " + to.name();
    }
}
