package dev.weft.examples.custom;

import static dev.weft.Weft.go;

import dev.weft.Scheduler;
import dev.weft.examples.DeadlockExample;
import java.util.Map;
import picocli.CommandLine.Command;

/** A primitive of your own appears in a report like one of Weft's. The cure here: answer on every path. */
@Command(name = "promise", description = "Deadlock: a custom primitive, built on the public seam, is never set.")
public final class BrokenPromise extends DeadlockExample {
    private static final Map<String, String> PRICES = Map.of("tea", "3.00");

    @Override
    protected void run(Scheduler.Builder scheduler) {
        scheduler.run(() -> {
            System.out.println("tea: " + askPrice("tea").await());
            System.out.println("cake: " + askPrice("cake").await());
        });
    }

    private Promise<String> askPrice(String item) {
        var answer = new Promise<String>("price of " + item);
        go("clerk", () -> {
            String price = PRICES.get(item);
            if (price != null) {
                answer.keep(price);
            } else if (fixed) {
                answer.keep("sold out");
            }
        });
        return answer;
    }
}
