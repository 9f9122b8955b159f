package dev.weft.stress.model;

import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.ChannelClosedException;
import dev.weft.chan.Select;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import org.jspecify.annotations.Nullable;

/** Channels and select. In the model, a plain send or receive is a select of one case. */
final class ChannelSubject extends Subject<ChannelSubject.Op> {
    static final int CHANNELS = 3;
    private static final Object CLOSED = ChannelClosedException.class;

    sealed interface Op {}

    sealed interface Move extends Op {
        int channel();
    }

    record Send(int channel, int value) implements Move {}

    record Receive(int channel) implements Move {}

    record Choose(List<Move> moves) implements Op {}

    record Close(int channel) implements Op {}

    record Size(int channel) implements Op {}

    /** The result of a move: what went through the channel, or {@link #CLOSED}. */
    private record Moved(Move move, Object value) {}

    private final List<Chan<Integer>> real;

    private final List<Integer> capacities;
    private final List<Deque<Integer>> buffers = new ArrayList<>();
    private final BitSet closed = new BitSet();

    ChannelSubject(List<Integer> capacities) {
        this.capacities = capacities;
        real = capacities.stream().map(Chan::<Integer>buffered).toList();
        capacities.forEach(_ -> buffers.add(new ArrayDeque<>()));
    }

    static Arbitrary<Op> operations() {
        Arbitrary<Integer> channel = Arbitraries.integers().between(0, CHANNELS - 1);
        Arbitrary<Move> move = Arbitraries.oneOf(
                Combinators.combine(channel, Arbitraries.integers().between(0, 999))
                        .as(Send::new),
                channel.map(Receive::new));
        return Programs.<Op>mix()
                .with(24, move)
                .with(12, move.list().ofMaxSize(4).map(Choose::new))
                .with(3, channel.map(Size::new))
                .with(1, channel.map(Close::new))
                .build();
    }

    @Override
    Object perform(Op operation, Patience patience) {
        return switch (operation) {
            case Send send -> send(send, patience) ? new Moved(send, send.value()) : GAVE_UP;
            case Receive receive -> receive(receive, patience);
            case Choose(List<Move> moves) -> select(moves, patience);
            case Close(int channel) -> done(real.get(channel)::close);
            case Size(int channel) -> real.get(channel).size();
        };
    }

    private boolean send(Send send, Patience patience) {
        Chan<Integer> channel = real.get(send.channel());
        if (patience == Patience.TRY) return channel.trySend(send.value());
        if (patience != Patience.FOREVER) return channel.sendWithin(send.value(), patience.timeout());
        channel.send(send.value());
        return true;
    }

    private Object receive(Receive receive, Patience patience) {
        Chan<Integer> channel = real.get(receive.channel());
        try {
            Integer value = switch (patience) {
                case FOREVER -> channel.receive();
                case TRY -> channel.tryReceive();
                default -> channel.receiveWithin(patience.timeout());
            };
            return value == null ? GAVE_UP : new Moved(receive, value);
        } catch (ChannelClosedException _) {
            return new Moved(receive, CLOSED);
        }
    }

    private Object select(List<Move> moves, Patience patience) {
        Case[] cases = moves.stream()
                .map(move -> move instanceof Send(int channel, int value)
                        ? real.get(channel).sending(value)
                        : real.get(move.channel()).receiving())
                .toArray(Case[]::new);
        int winner = switch (patience) {
            case FOREVER -> Select.select(cases);
            case TRY -> Select.selectNow(cases);
            default -> Select.selectWithin(patience.timeout(), cases);
        };
        for (int i = 0; i < cases.length; i++) {
            if (cases[i].won() != (i == winner)) return "case " + i + " disagrees with the winner, " + winner;
        }
        if (winner == Select.NONE) return GAVE_UP;
        if (moves.get(winner) instanceof Send send) return new Moved(send, send.value());
        var receive = (Case.Receive<?>) cases[winner];
        return new Moved(moves.get(winner), receive.ok() ? receive.value() : CLOSED);
    }

    @Override
    void predict(Call<Op> call) {
        switch (call.operation) {
            case Size(int channel) -> end(call, buffers.get(channel).size());
            case Close(int channel) -> end(call, close(channel));
            case Move _, Choose _ -> {
                List<Move> ready = movesOf(call).stream().filter(this::isReady).toList();
                if (ready.isEmpty()) block(call);
                else end(call, make(choice(ready, call.actual)));
            }
        }
    }

    /** A select may take any ready case, so the model follows the real one, as long as that was ready. */
    private Move choice(List<Move> ready, @Nullable Object actual) {
        return ready.stream()
                .filter(move -> actual instanceof Moved moved
                        ? moved.move().equals(move)
                        : move instanceof Send && closed.get(move.channel()))
                .findFirst()
                .orElse(ready.getFirst());
    }

    private boolean isReady(Move move) {
        int size = buffers.get(move.channel()).size();
        return closed.get(move.channel())
                || (move instanceof Send ? size < capacities.get(move.channel()) : size > 0)
                || parked.stream().flatMap(call -> movesOf(call).stream()).anyMatch(other -> meet(move, other));
    }

    private Object make(Move move) {
        Deque<Integer> buffer = buffers.get(move.channel());
        if (move instanceof Send send) {
            if (closed.get(send.channel())) return CLOSED;
            buffer.add(send.value());
            completePartnerOf(send);
            return new Moved(send, send.value());
        }
        completePartnerOf(move);
        return new Moved(move, buffer.isEmpty() ? CLOSED : buffer.remove());
    }

    /** Lets the oldest parked counterpart make its move, through the buffer. */
    private void completePartnerOf(Move move) {
        Deque<Integer> buffer = buffers.get(move.channel());
        for (Call<Op> call : parked) {
            for (Move other : movesOf(call)) {
                if (!meet(move, other)) continue;
                if (other instanceof Send send) buffer.add(send.value());
                end(call, new Moved(other, other instanceof Send send ? send.value() : buffer.remove()));
                return;
            }
        }
    }

    private Object close(int channel) {
        if (closed.get(channel)) return CLOSED;
        closed.set(channel);
        // A select that both sends and receives here could end either way. Weft, like Go, serves receivers first.
        for (Call<Op> call : List.copyOf(parked)) {
            var receive = new Receive(channel);
            if (movesOf(call).contains(receive)) end(call, new Moved(receive, CLOSED));
            else if (movesOf(call).stream().anyMatch(move -> move.channel() == channel)) end(call, CLOSED);
        }
        return DONE;
    }

    private static boolean meet(Move one, Move other) {
        return one.channel() == other.channel() && (one instanceof Send) != (other instanceof Send);
    }

    private static List<Move> movesOf(Call<Op> call) {
        return call.operation instanceof Choose(List<Move> moves) ? moves : List.of((Move) call.operation);
    }
}
