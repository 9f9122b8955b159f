package dev.weft.examples.service;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.newExecutor;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.weft.chan.Signal;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The JDK's HTTP server on loopback, with a task for each request. */
final class OrderServer {
    /** The time for a whole exchange, so that a client which stops sending or reading cannot keep its task. */
    static final Duration EXCHANGE_LIMIT = OrderDesk.DEADLINE.plusSeconds(3);

    private static final int ACCEPT_BACKLOG = 4096;
    private static final Logger LOG = LoggerFactory.getLogger(OrderServer.class);

    private OrderServer() {}

    /** Returns once the signal has fired and the requests under way have been answered. */
    static void serve(int port, HttpHandler api, Signal stop, Consumer<InetSocketAddress> onListening)
            throws IOException {
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        HttpServer server = blocking(() -> HttpServer.create(address, ACCEPT_BACKLOG, "/", api));
        // Closing the executor drains it, and the server hangs up on each request that it rejects. The server's own
        // delayed stop would go on taking requests from open connections, and then cut the last ones off.
        try (ExecutorService requests = newExecutor()) {
            server.setExecutor(exchange -> requests.execute(() -> runInTime(exchange)));
            server.start();
            onListening.accept(server.getAddress());
            stop.await();
            LOG.info("stopping");
        } finally {
            blocking(() -> server.stop(0));
        }
    }

    private static void runInTime(Runnable exchange) {
        try (var limit = Context.background().withTimeout(EXCHANGE_LIMIT)) {
            limit.run(exchange::run);
            limit.check(); // the server hides the exception of the socket wait that was ended
        } catch (ContextException _) {
            LOG.info("dropped a client that took more than {} s", EXCHANGE_LIMIT.toSeconds());
        }
    }
}
