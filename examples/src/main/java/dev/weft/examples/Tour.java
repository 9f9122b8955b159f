package dev.weft.examples;

import static dev.weft.Weft.go;

import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.chan.Chan;
import java.util.function.Supplier;

/** One small program, first as it should be and then with a line missing. */
final class Tour {
    private Tour() {}

    static void give(Supplier<Scheduler.Builder> scheduler) {
        System.out.println("""
                1. One task sends squares over a channel, and the main task prints them:

                     var squares = Chan.<Integer>unbuffered().named("squares");
                     go("producer", () -> {
                         for (int i = 1; i <= 5; i++) squares.send(i * i);
                         squares.close();
                     });
                     for (int square : squares) System.out.print(square + " ");
                """);
        scheduler.get().run(() -> printSquares(true));

        System.out.println("\n\n2. Without squares.close() it would hang. Weft throws a DeadlockException instead:\n");
        try {
            scheduler.get().run(() -> printSquares(false));
        } catch (DeadlockException deadlock) {
            System.out.println("\n" + deadlock.getMessage());
        }
    }

    private static void printSquares(boolean close) {
        var squares = Chan.<Integer>unbuffered().named("squares");
        go("producer", () -> {
            for (int i = 1; i <= 5; i++) squares.send(i * i);
            if (close) squares.close();
        });
        for (int square : squares) System.out.print(square + " ");
    }
}
