package dev.weft.stress.soak;

import static dev.weft.stress.soak.Exercise.check;

import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.ChannelClosedException;
import dev.weft.chan.Select;
import dev.weft.chan.Timer;
import dev.weft.stress.soak.Tally.Event;
import dev.weft.stress.soak.Worker.Form;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Each value whose send succeeded is received exactly once and in order, and no other value is. */
final class Channels implements Exercise {
    // Nobody waits for ever: every wait of a consumer includes its home channel, which the last of them to leave
    // closes, and the last producer to leave closes them all.
    // A value is (attempt * producers + producer), so it is unique, and grows along each producer's sends.
    private static final int[] CAPACITIES = {0, 0, 1, 2, 16, 256, Integer.MAX_VALUE};
    private static final int MOST_VALUES = 200_000;

    private final List<Chan<Integer>> channels = new ArrayList<>();
    private final List<Producer> producers = new ArrayList<>();
    private final List<Consumer> consumers = new ArrayList<>();
    private final AtomicInteger producing = new AtomicInteger();
    private final Chan<Integer> idle;

    Channels(Fixtures fixtures, SplittableRandom random) {
        idle = fixtures.idle();
        for (int i = random.nextInt(1, 4); i > 0; i--) {
            int capacity = CAPACITIES[random.nextInt(CAPACITIES.length)];
            channels.add(capacity == Integer.MAX_VALUE ? Chan.unbounded() : Chan.buffered(capacity));
        }
        producing.set(random.nextInt(1, 6));
        for (int i = 0; i < producing.get(); i++) producers.add(new Producer(i));
        for (int home = 0; home < channels.size(); home++) {
            var sharing = new AtomicInteger(random.nextInt(1, 4));
            for (int i = 0; i < sharing.get(); i++) consumers.add(new Consumer(home, sharing));
        }
    }

    @Override
    public List<Role> roles() {
        var roles = new ArrayList<Role>(producers);
        roles.addAll(consumers);
        return roles;
    }

    /** From any thread: closes one channel, and returns whether it was open. */
    boolean closeOne(SplittableRandom random) {
        return close(channels.get(random.nextInt(channels.size())));
    }

    private static boolean close(Chan<Integer> channel) {
        try {
            channel.close();
            return true;
        } catch (ChannelClosedException _) {
            return false;
        }
    }

    @Override
    public void audit() {
        var received = new BitSet();
        for (Consumer consumer : consumers) {
            check(!received.intersects(consumer.received), "a value was received twice");
            received.or(consumer.received);
        }
        for (Chan<Integer> channel : channels) {
            for (int left : channel) {
                check(!received.get(left), "a value was received twice");
                received.set(left);
            }
        }
        var sent = new BitSet();
        producers.forEach(producer -> sent.or(producer.sent));
        received.xor(sent);
        int odd = received.nextSetBit(0);
        if (odd >= 0) {
            throw new AssertionError(
                    "value " + odd + (sent.get(odd) ? " was sent and lost" : " was received, though its send failed"));
        }
    }

    /** Returns the index of the channel whose case won, or NONE. The idle channel's case comes last. */
    private int select(Worker worker, Form form, Case[] cases) {
        // A new case each time, so that a node left on the idle channel is a leak.
        cases[channels.size()] = idle.receiving();
        int winner = switch (form) {
            case UNTIMED -> Select.select(cases);
            case TRY -> Select.selectNow(cases);
            case TIMED -> {
                if (worker.random.nextBoolean()) yield Select.selectWithin(worker.timeout(), cases);
                Case timer = Timer.after(worker.timeout()).receiving();
                cases[channels.size()] = timer;
                int first = Select.select(cases);
                yield timer.won() ? Select.NONE : first;
            }
        };
        check(winner < channels.size(), "a select chose a channel on which nothing is sent");
        worker.count(form, winner != Select.NONE);
        return winner;
    }

    private final class Producer implements Role {
        private final BitSet sent = new BitSet();
        private final List<Case.Send<Integer>> sends =
                channels.stream().map(Chan::sending).toList();
        private final Case[] cases = sends.toArray(new Case[channels.size() + 1]);
        private final BitSet closed = new BitSet();
        private int next;

        Producer(int index) {
            next = index;
        }

        @Override
        public boolean step(Worker worker) {
            int value = next;
            next += producers.size();
            int target = closed.nextClearBit(worker.random.nextInt(channels.size()));
            if (target == channels.size()) target = closed.nextClearBit(0);
            boolean selecting = worker.random.nextInt(3) == 0;
            try {
                if (selecting ? sendToAny(worker, value) : send(worker, channels.get(target), value)) sent.set(value);
            } catch (ChannelClosedException _) {
                if (!selecting) closed.set(target);
            }
            return worker.hasTime() && next < MOST_VALUES && closed.cardinality() < channels.size();
        }

        private boolean send(Worker worker, Chan<Integer> channel, int value) {
            Form form = worker.form();
            if (form == Form.UNTIMED) channel.send(value);
            return worker.count(
                    form,
                    switch (form) {
                        case UNTIMED -> true;
                        case TIMED -> channel.sendWithin(value, worker.timeout());
                        case TRY -> channel.trySend(value);
                    });
        }

        private boolean sendToAny(Worker worker, int value) {
            for (int i = 0; i < sends.size(); i++) {
                sends.get(i).set(value);
                sends.get(i).enable(!closed.get(i));
            }
            return select(worker, worker.form(), cases) != Select.NONE;
        }

        @Override
        public void leave() {
            if (producing.decrementAndGet() == 0) channels.forEach(Channels::close);
        }
    }

    private final class Consumer implements Role {
        private final BitSet received = new BitSet();
        private final List<Case.Receive<Integer>> receives =
                channels.stream().map(Chan::receiving).toList();
        private final Case[] cases = receives.toArray(new Case[channels.size() + 1]);
        private final int[][] leastNext = new int[channels.size()][producers.size()];
        private final int home;
        private final AtomicInteger sharingHome;

        Consumer(int home, AtomicInteger sharingHome) {
            this.home = home;
            this.sharingHome = sharingHome;
        }

        @Override
        public boolean step(Worker worker) {
            return worker.random.nextInt(3) == 0 ? receiveFromAny(worker) : receiveAtHome(worker);
        }

        private boolean receiveAtHome(Worker worker) {
            Chan<Integer> channel = channels.get(home);
            Form form = worker.form();
            try {
                Integer value = switch (form) {
                    case UNTIMED -> channel.receive();
                    case TIMED -> channel.receiveWithin(worker.timeout());
                    case TRY -> channel.tryReceive();
                };
                worker.count(form, value != null);
                record(worker, home, value);
                return true;
            } catch (ChannelClosedException _) {
                return false;
            }
        }

        private boolean receiveFromAny(Worker worker) {
            int winner = select(worker, worker.form(), cases);
            if (winner == Select.NONE) return true;
            Case.Receive<Integer> receive = receives.get(winner);
            if (receive.ok()) record(worker, winner, receive.value());
            else receive.enable(false);
            return receive.ok() || winner != home;
        }

        private void record(Worker worker, int channel, @Nullable Integer value) {
            if (value == null) return;
            int producer = value % producers.size();
            check(!received.get(value), "a value was received twice");
            check(value >= leastNext[channel][producer], "a value overtook an earlier one of its sender");
            leastNext[channel][producer] = value;
            received.set(value);
            worker.tally.add(Event.VALUES, 1);
        }

        @Override
        public void leave() {
            if (sharingHome.decrementAndGet() == 0) close(channels.get(home));
        }
    }
}
