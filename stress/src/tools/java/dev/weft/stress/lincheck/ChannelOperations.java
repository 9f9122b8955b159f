package dev.weft.stress.lincheck;

import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.ChannelClosedException;
import dev.weft.chan.Select;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jspecify.annotations.Nullable;

/** A buffered channel. A timed operation that parks and is completed counts as coming just after its counterpart. */
public class ChannelOperations {
    private static final int CAPACITY = 2;

    private final Chan<Integer> channel = Chan.buffered(CAPACITY);

    @Operation
    public boolean trySend(int value) {
        return channel.trySend(value);
    }

    @Operation
    public boolean sendWithin(int value) {
        return channel.sendWithin(value, Linearizability.MOMENT);
    }

    @Operation
    public @Nullable Integer tryReceive() {
        return channel.tryReceive();
    }

    @Operation
    public @Nullable Integer receiveWithin() {
        return channel.receiveWithin(Linearizability.MOMENT);
    }

    @Operation
    public @Nullable Integer selectWithin() {
        Case.Receive<Integer> receive = channel.receiving();
        return Select.selectWithin(Linearizability.MOMENT, receive) == Select.NONE ? null : receive.value();
    }

    @Operation
    public int size() {
        return channel.size();
    }

    @Operation(runOnce = true)
    public void close() {
        channel.close();
    }

    /** The specification. */
    public static class Sequential {
        private final Deque<Integer> buffer = new ArrayDeque<>();
        private boolean closed;

        public boolean trySend(int value) {
            if (closed) throw refusal();
            return buffer.size() < CAPACITY && buffer.add(value);
        }

        public boolean sendWithin(int value) {
            return trySend(value);
        }

        public @Nullable Integer tryReceive() {
            if (closed && buffer.isEmpty()) throw refusal();
            return buffer.poll();
        }

        public @Nullable Integer receiveWithin() {
            return tryReceive();
        }

        public @Nullable Integer selectWithin() {
            return tryReceive();
        }

        public int size() {
            return buffer.size();
        }

        public void close() {
            closed = true;
        }

        /** Only a channel can make this exception. */
        private static ChannelClosedException refusal() {
            Chan<Integer> closed = Chan.unbuffered();
            closed.close();
            try {
                closed.close();
            } catch (ChannelClosedException e) {
                return e;
            }
            throw new AssertionError("a second close did not throw");
        }
    }
}
