package dev.weft.net;

import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketImpl;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The contract of a ServerSocket, on any network. */
final class ListenerEndpoint extends Endpoint<Transport.Listener> {
    static final Operation ACCEPT = Operation.cancellable("accept");
    private static final Operation LISTEN = Operation.immediate("listen");

    private @Nullable InetSocketAddress wanted; // the JDK calls bind and then listen, which a transport does in one

    ListenerEndpoint(Network network) {
        super(network);
    }

    @Override
    protected void create(boolean stream) throws IOException {
        attach(network.newListener());
    }

    @Override
    protected void bind(InetAddress host, int port) {
        wanted = new InetSocketAddress(host, port);
    }

    @Override
    protected void listen(int backlog) throws IOException {
        InetSocketAddress local = Objects.requireNonNull(wanted);
        SchedulerWaiter.checkpoint(LISTEN, guard());
        requireOpen();
        transport().bind(local, backlog);
        address = local.getAddress();
        localport = boundAddress().getPort();
        nameAfter(new InetSocketAddress(address, localport));
    }

    @Override
    protected void accept(SocketImpl into) throws IOException {
        ((ConnectionEndpoint) into).adopt(next());
    }

    private Transport.Connection next() throws IOException {
        SchedulerWaiter waiter = SchedulerWaiter.current();
        Lane lane = lane(Direction.IN);
        long deadline = deadline(waiter);
        begin(waiter, ACCEPT, lane, deadline);
        try {
            for (boolean last = false; ; ) {
                int seen = beforeTry(lane, ACCEPT);
                Transport.Connection accepted = transport().accept();
                if (accepted != null) return accepted;
                if (last) throw timedOut(ACCEPT);
                last = await(waiter, ACCEPT, Direction.IN, seen, deadline);
            }
        } finally {
            lane.release(true);
        }
    }
}
