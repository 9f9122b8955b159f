package dev.weft.stress.lincheck;

import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jspecify.annotations.Nullable;

/** Unbuffered channels. A rendezvous has no sequential specification, so this checks that its halves pair up. */
public class RendezvousOperations {
    private final Chan<Long> left = Chan.unbuffered();
    private final Chan<Long> right = Chan.unbuffered();
    private final AtomicInteger values = new AtomicInteger();
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong received = new AtomicLong();

    @Operation
    public void send(boolean onLeft) {
        long value = newValue();
        if ((onLeft ? left : right).sendWithin(value, Linearizability.MOMENT)) sent.addAndGet(value);
    }

    @Operation
    public void receive(boolean onLeft) {
        record((onLeft ? left : right).receiveWithin(Linearizability.MOMENT));
    }

    @Operation
    public void sendOrReceive(boolean sendOnLeft, boolean receiveOnLeft) {
        long value = newValue();
        Case.Send<Long> send = (sendOnLeft ? left : right).sending(value);
        Case.Receive<Long> receive = (receiveOnLeft ? left : right).receiving();
        Select.selectWithin(Linearizability.MOMENT, send, receive);
        if (send.won()) sent.addAndGet(value);
        if (receive.won()) record(receive.value());
    }

    /** Each value has two bits of its own in the sums, so that no errors cancel out. */
    private long newValue() {
        return 1L << (2 * values.getAndIncrement());
    }

    private void record(@Nullable Long value) {
        if (value != null) received.addAndGet(value);
    }

    @Validate
    public void whatWasSentWasReceivedOnce() {
        if (sent.get() != received.get()) throw new IllegalStateException("sent " + sent + ", received " + received);
    }
}
