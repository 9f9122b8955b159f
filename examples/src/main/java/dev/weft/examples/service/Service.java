package dev.weft.examples.service;

import static dev.weft.Weft.blocking;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.chan.Signal;
import dev.weft.examples.Example;
import dev.weft.examples.ExampleFailure;
import dev.weft.scope.Group;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.SQLException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts the parts of the order service, and stops them in the reverse order: the server, the desk, the database. */
@Command(name = "service", description = "Takes orders over HTTP on loopback into an H2 file, until Ctrl-C.")
public final class Service extends Example {
    @Option(
            names = "--port",
            paramLabel = "N",
            defaultValue = "8080",
            description = "0 picks a free one (default: ${DEFAULT-VALUE}).")
    private int port;

    @Option(
            names = "--db",
            paramLabel = "FILE",
            description = "The database, to which H2 adds .mv.db (default: ${DEFAULT-VALUE}).")
    private Path file = Path.of("orders");

    @Option(
            names = "--rate",
            paramLabel = "N",
            defaultValue = "1000",
            description = "The most orders that it takes in a second (default: ${DEFAULT-VALUE}).")
    private int rate;

    @Override
    protected void run(Scheduler.Builder scheduler) throws Exception {
        if (backend() == Backend.CONTINUATION) {
            throw usageError("service needs --backend virtual or threads: on continuation, one task that waits for a"
                    + " socket stalls all the others.");
        }
        requireRange("--port", port, 0, 65_535);
        requireRange("--rate", rate, 1, Integer.MAX_VALUE);
        if (file.toAbsolutePath().toString().contains(";")) {
            throw usageError("--db must have no ';' in its path, since H2 reads what follows as settings.");
        }
        // Otherwise each reply's body waits for the client to acknowledge its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try {
            scheduler
                    .name("orders")
                    .inheritMdc()
                    .shutdownGrace(OrderServer.EXCHANGE_LIMIT.multipliedBy(2))
                    .run(this::serve);
        } catch (BindException e) {
            throw new ExampleFailure(
                    "service: port " + port + ": " + e.getMessage() + ". Choose another with --port.", e);
        } catch (SQLException e) {
            throw new ExampleFailure(
                    "service: cannot open " + file + ". Choose another with --db. " + e.getMessage(), e);
        }
    }

    private void serve() throws IOException, SQLException {
        Signal stop = Signal.onShutdown();
        OrderDatabase database = blocking(() -> new OrderDatabase(file));
        try {
            var desk = new OrderDesk(database, rate);
            Scheduler scheduler = Scheduler.current();
            var api = new OrderApi(desk, blocking(() -> new Metrics(scheduler, desk)));
            Group.<IOException>run(group -> {
                group.go("writer", desk::writeOrders);
                OrderServer.serve(port, api, stop, Service::announce);
                desk.close();
            });
        } finally {
            blocking(database::close);
        }
        LoggerFactory.getLogger(Service.class).info("stopped");
    }

    private static void announce(InetSocketAddress address) {
        System.out.println("Try: curl --json '{\"item\": \"tea\", \"quantity\": 2}' http://"
                + address.getAddress().getHostAddress() + ":" + address.getPort() + "/orders");
    }
}
