package dev.weft.examples.chat;

import dev.weft.Scheduler;
import dev.weft.chan.Signal;
import dev.weft.examples.Example;
import dev.weft.examples.ExampleFailure;
import java.io.IOException;
import java.net.BindException;
import java.net.ServerSocket;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of {@link ChatServer}. */
@Command(name = "chat", description = "Serves a chat room over TCP on loopback, until Ctrl-C.")
public final class Chat extends Example {
    @Option(
            names = "--port",
            paramLabel = "N",
            defaultValue = "7777",
            description = "0 picks a free one (default: ${DEFAULT-VALUE}).")
    private int port;

    @Option(
            names = "--idle",
            paramLabel = "SECONDS",
            defaultValue = "300",
            description = "How long a client may stay silent (default: ${DEFAULT-VALUE}).")
    private int idleSeconds;

    @Override
    protected void run(Scheduler.Builder scheduler) throws IOException, ExampleFailure {
        requireRange("--port", port, 0, 65_535);
        requireRange("--idle", idleSeconds, 1, Integer.MAX_VALUE);

        var limits = Limits.withIdle(Duration.ofSeconds(idleSeconds));
        try (ServerSocket listener = ChatServer.listen(port)) {
            scheduler.shutdownGrace(Duration.ofSeconds(10)).run(() -> {
                var server = new ChatServer(listener, limits, Signal.onShutdown());
                String host = listener.getInetAddress().getHostAddress();
                System.out.println("Join with: nc " + host + " " + listener.getLocalPort());
                server.serve();
            });
        } catch (BindException e) {
            throw new ExampleFailure("chat: port " + port + ": " + e.getMessage() + ". Choose another with --port.", e);
        }
    }
}
