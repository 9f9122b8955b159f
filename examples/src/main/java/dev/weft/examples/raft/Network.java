package dev.weft.examples.raft;

import static dev.weft.Weft.now;
import static dev.weft.Weft.random;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectWithin;

import dev.weft.chan.Chan;
import dev.weft.chan.ReceiveChan;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Carries messages between nodes, badly: it delays and so reorders them, loses some, repeats some, and can be split in
 * two. One task, the one in {@link #run}, owns the messages in flight and the split.
 */
final class Network {
    private static final int INBOX_CAPACITY = 64;
    private static final int MAX_DELAY_MILLIS = 20;

    private record Packet(int to, Message message) {}

    private record InFlight(Packet packet, Instant due) {}

    private final Chan<Packet> outgoing = Chan.<Packet>unbounded().named("network");
    private final Chan<Set<Integer>> splits = Chan.<Set<Integer>>unbuffered().named("splits");
    private final List<Chan<Message>> inboxes = IntStream.range(0, Cluster.SIZE)
            .mapToObj(node -> Chan.<Message>buffered(INBOX_CAPACITY).named("inbox " + node))
            .toList();
    private final PriorityQueue<InFlight> inFlight = new PriorityQueue<>(Comparator.comparing(InFlight::due));
    private Set<Integer> cutOff = Set.of();

    void send(int to, Message message) {
        outgoing.send(new Packet(to, message));
    }

    ReceiveChan<Message> inbox(int node) {
        return inboxes.get(node);
    }

    /** From now on these nodes reach only each other. An empty set heals the network. */
    void cutOff(Set<Integer> nodes) {
        splits.send(nodes);
    }

    /** Carries messages until the task is cancelled. */
    void run() {
        var packet = outgoing.receiving();
        var split = splits.receiving();
        while (true) {
            InFlight next = inFlight.peek();
            if (next == null) select(packet, split);
            else selectWithin(Duration.between(now(), next.due()), packet, split);
            if (packet.won()) launch(packet.value());
            if (split.won()) cutOff = split.value();
            while (!inFlight.isEmpty() && !inFlight.element().due().isAfter(now())) {
                deliver(inFlight.remove().packet());
            }
        }
    }

    private void launch(Packet packet) {
        // Shrinking moves random numbers towards zero, so zero is the case in which nothing goes wrong.
        int copies = switch (random().nextInt(10)) {
            case 9 -> 0;
            case 8 -> 2;
            default -> 1;
        };
        for (int copy = 0; copy < copies; copy++) {
            inFlight.add(new InFlight(packet, now().plusMillis(1 + random().nextInt(MAX_DELAY_MILLIS))));
        }
    }

    private void deliver(Packet packet) {
        boolean sameSide =
                cutOff.contains(packet.to()) == cutOff.contains(packet.message().from());
        if (sameSide) inboxes.get(packet.to()).trySend(packet.message()); // a full inbox is one more way to be lost
    }
}
