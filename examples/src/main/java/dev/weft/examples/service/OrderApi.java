package dev.weft.examples.service;

import static dev.weft.Weft.blocking;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.weft.Weft;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Turns one HTTP request into a call of the desk. Each runs in a task of its own. */
final class OrderApi implements HttpHandler {
    static final int LARGEST_BODY = 4096;
    private static final String JSON = "application/json";
    private static final Pattern ONE_ORDER =
            Pattern.compile("/orders/(\\p{XDigit}{8}(-\\p{XDigit}{4}){4}\\p{XDigit}{8})");
    private static final Logger LOG = LoggerFactory.getLogger(OrderApi.class);

    private record Reply(int status, String type, String body) {}

    private final OrderDesk desk;
    private final Metrics metrics;

    OrderApi(OrderDesk desk, Metrics metrics) {
        this.desk = desk;
        this.metrics = metrics;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        long started = Weft.nanoTime();
        UUID id = UUID.randomUUID();
        MDC.put("id", id.toString());
        exchange.getResponseHeaders().set("X-Request-Id", id.toString());
        try (exchange) {
            Reply reply = replyTo(exchange, id);
            Duration took = Duration.ofNanos(Weft.nanoTime() - started);
            metrics.answered(reply.status(), took);
            LOG.info(
                    "{} for {} in {} ms",
                    reply.status(),
                    exchange.getRequestURI().toASCIIString(),
                    took.toMillis());
            send(exchange, reply);
        }
    }

    private Reply replyTo(HttpExchange exchange, UUID id) throws IOException {
        try {
            return route(exchange, id);
        } catch (Refusal refusal) {
            if (refusal.status == 429 || refusal.status == 503)
                exchange.getResponseHeaders().set("Retry-After", "1");
            return new Reply(refusal.status, JSON, OrderJson.write(refusal));
        }
    }

    private Reply route(HttpExchange exchange, UUID id) throws IOException, Refusal {
        String path = exchange.getRequestURI().getRawPath();
        if (path.equals("/orders")) {
            require("POST", exchange);
            Order order = desk.place(OrderJson.read(id, jsonBody(exchange)));
            exchange.getResponseHeaders().set("Location", "/orders/" + order.id());
            return new Reply(201, JSON, OrderJson.write(order));
        }
        if (path.equals("/metrics")) {
            require("GET", exchange);
            return new Reply(200, "text/plain; version=0.0.4; charset=utf-8", blocking(() -> metrics.scrape()));
        }
        var oneOrder = ONE_ORDER.matcher(path);
        if (!oneOrder.matches()) throw new Refusal(404, "The paths are /orders, /orders/UUID and /metrics.");
        require("GET", exchange);
        return new Reply(200, JSON, OrderJson.write(desk.find(UUID.fromString(oneOrder.group(1)))));
    }

    private static void require(String method, HttpExchange exchange) throws Refusal {
        if (exchange.getRequestMethod().equals(method)) return;
        exchange.getResponseHeaders().set("Allow", method);
        throw new Refusal(405, "This path takes only " + method + ".");
    }

    private static byte[] jsonBody(HttpExchange exchange) throws IOException, Refusal {
        // The server has checked that a length is a number. A body in chunks has none.
        String length = exchange.getRequestHeaders().getFirst("Content-Length");
        if (length != null && Long.parseLong(length) > LARGEST_BODY) throw tooLarge(exchange);
        String type = exchange.getRequestHeaders().getFirst("Content-Type");
        if (type == null || !type.toLowerCase(Locale.ROOT).matches(JSON + " *(;.*)?")) {
            throw new Refusal(415, "The Content-Type must be " + JSON + ".");
        }
        byte[] body = exchange.getRequestBody().readNBytes(LARGEST_BODY + 1);
        if (body.length > LARGEST_BODY) throw tooLarge(exchange);
        return body;
    }

    private static Refusal tooLarge(HttpExchange exchange) {
        exchange.getResponseHeaders().set("Connection", "close");
        return new Refusal(413, "The body must be at most " + LARGEST_BODY + " bytes.");
    }

    private static void send(HttpExchange exchange, Reply reply) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", reply.type());
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(reply.status(), -1);
            return;
        }
        byte[] body = reply.body().getBytes(UTF_8);
        exchange.sendResponseHeaders(reply.status(), body.length);
        exchange.getResponseBody().write(body);
        // Now, since closing the exchange first waits for the rest of the request.
        exchange.getResponseBody().flush();
    }
}
