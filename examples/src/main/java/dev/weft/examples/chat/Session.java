package dev.weft.examples.chat;

import static dev.weft.Weft.sleep;
import static dev.weft.chan.Select.selectWithin;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.scope.Group;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * One client. A reader and a writer task do plain blocking I/O, and the session's own task decides when it is over.
 * Whatever goes wrong with the socket ends this session alone.
 */
final class Session implements Hub.Member {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    private static final int BUFFER_BYTES = 2048;
    private static final Pattern CONTROL_CHARACTERS = Pattern.compile("[\\p{Cc}&&[^\t]]");

    private final String name;
    private final Socket socket;
    private final Hub hub;
    private final Limits limits;
    private final Signal stop;
    private final Chan<String> heard = Chan.unbuffered();
    // Bounded by deliver. A buffered channel would reserve the whole backlog for every client.
    private final Chan<byte[]> outbox = Chan.unbounded();
    // Holds the first reason to end the session.
    private final Chan<String> ending = Chan.buffered(1);
    private boolean fellBehind; // the hub's task only

    Session(String name, Socket socket, Hub hub, Limits limits, Signal stop) {
        this.name = name;
        this.socket = socket;
        this.hub = hub;
        this.limits = limits;
        this.stop = stop;
    }

    void serve() {
        try (socket) {
            named(() -> LOG.info("connected from {}", socket.getRemoteSocketAddress()));
            Group.<RuntimeException>run(group -> {
                Task writer = group.go(name + " writer", () -> useSocket(this::writeLines));
                group.go(name + " reader", () -> {
                    useSocket(this::readLines);
                    // Only the reader says so: a client's last lines may still be here after a write has failed.
                    ending.trySend("connection lost");
                });
                hub.join(this, name);
                String reason = relay();
                hub.leave(this);
                named(() -> LOG.info("leaving: {}", reason));

                outbox.send(Hub.encode("* goodbye: " + reason));
                outbox.close();
                writer.joinWithin(limits.linger());
                group.cancel();
            });
        } catch (IOException e) {
            named(() -> LOG.warn("the socket failed", e));
        }
    }

    /** Passes the client's lines to the hub, and returns why that ended. */
    private String relay() {
        var line = heard.receiving();
        var ended = ending.receiving();
        Case stopping = stop.awaiting();
        while (true) {
            selectWithin(limits.idle(), line, ended, stopping);
            if (stopping.won()) return "the server is stopping";
            if (ended.won()) return ended.value();
            if (!line.won()) return "idle for too long";
            hub.say(name, line.value());
            sleep(limits.pause());
        }
    }

    @Override
    public void deliver(byte[] line) {
        // Once one line is skipped so are the rest: a client never sees a gap.
        fellBehind |= outbox.size() >= limits.backlog();
        if (fellBehind) {
            ending.trySend("reading too slowly");
        } else {
            outbox.trySend(line);
        }
    }

    private void readLines() throws IOException {
        var in = new BufferedInputStream(socket.getInputStream(), BUFFER_BYTES);
        var line = new ByteArrayOutputStream();
        for (int next = in.read(); next >= 0; next = in.read()) {
            if (next == '\n') {
                hear(line);
            } else if (line.size() < limits.lineBytes() || (line.size() == limits.lineBytes() && next == '\r')) {
                line.write(next);
            } else {
                ending.trySend("a line was longer than " + limits.lineBytes() + " bytes");
                return;
            }
        }
        if (line.size() > 0) hear(line);
        ending.trySend("end of input");
    }

    private void hear(ByteArrayOutputStream line) {
        // Without control characters, nobody can steer the others' terminals.
        heard.send(CONTROL_CHARACTERS.matcher(line.toString(UTF_8)).replaceAll(""));
        line.reset();
    }

    private void writeLines() throws IOException {
        var out = new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES);
        for (byte[] line : outbox) {
            out.write(line);
            if (outbox.size() == 0) out.flush();
        }
    }

    private void useSocket(Body<IOException> io) {
        try {
            io.run();
        } catch (IOException e) {
            named(() -> LOG.debug("I/O ended", e));
        }
    }

    /** Logs under the client's name. It is set for each line, since on continuation all tasks share one MDC. */
    private void named(Runnable logging) {
        try (var _ = MDC.putCloseable("id", name)) {
            logging.run();
        }
    }
}
